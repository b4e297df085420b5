// Moving elements between the host and devices.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "vkx/core/launch.hpp"
#include "vkx/runtime/devices.hpp"

namespace vkx::detail {

/// `from` must broadcast to `to` and not overlap it.
void copy_apart(backend& executor, const view& to, const view& from);

view dense_copy(backend& executor, const view& source);

/// Sets every element to the one at `value`.
/// A copy moves bits, so this works where the device lacks the type.
void fill(backend& executor, const view& target, const void* value);

/// A view where strides allow it, and otherwise a copy.
view reshaped(backend& executor, const view& source, const shape& extents);

/// A dense CPU view of memory that the caller keeps alive.
view borrowed_view(const void* first, bool read_only, const shape& extents, dtype type);

/// New storage on `space.device`, holding the row-major elements at `first`.
view upload(const void* first, const domain& space, dtype type);

/// Writes the elements in row-major order at `first`.
void download(const view& source, void* first);

/// The same elements on `target`: `source` itself if it is there already.
view moved_to(const view& source, const device& target);

inline constexpr std::array<std::byte, 16> zero_of_any_type{};

inline void fill_with_zeros(backend& executor, const view& target) {
  fill(executor, target, zero_of_any_type.data());
}

#ifndef VKX_DECLARES_ONLY

VKX_DEFINITION void copy_apart(backend& executor, const view& to, const view& from) {
  if (to.size == 0) return;
  executor.run({to, nullptr, std::array{&to}, std::array{&from}});
}

VKX_DEFINITION view dense_copy(backend& executor, const view& source) {
  view copy = allocate_view(executor, source, source.type);
  copy_apart(executor, copy, source);
  return copy;
}

VKX_DEFINITION void fill(backend& executor, const view& target, const void* value) {
  const view one = allocate_view(executor, {{}, 1, target.device}, target.type);
  executor.upload(*one.memory, {static_cast<const std::byte*>(value), one.bytes()});
  copy_apart(executor, target, one);
}

VKX_DEFINITION view reshaped(backend& executor, const view& source, const shape& extents) {
  if (std::optional<view> shared = reshape_view(source, extents)) return *std::move(shared);
  return dense_view({extents, source.size, source.device}, source.type, dense_copy(executor, source).memory);
}

VKX_DEFINITION view borrowed_view(const void* first, bool read_only, const shape& extents, dtype type) {
  auto* const bytes = const_cast<std::byte*>(static_cast<const std::byte*>(first));
  return dense_view(checked_domain("borrow", extents, cpu()), type,
                    std::make_shared<storage>(bytes, read_only));
}

VKX_DEFINITION view upload(const void* first, const domain& space, dtype type) {
  view fresh = allocate_view(space, type);
  if (fresh.size > 0) {
    backend_of(space.device).upload(*fresh.memory, {static_cast<const std::byte*>(first), fresh.bytes()});
  }
  return fresh;
}

VKX_DEFINITION void download(const view& source, void* first) {
  if (source.size == 0) return;
  backend& owner = backend_of(source.device);
  const view dense = source.is_dense() ? source : dense_copy(owner, source);
  owner.download(*dense.memory, static_cast<std::size_t>(dense.offset * dense.element_bytes()),
                 {static_cast<std::byte*>(first), dense.bytes()});
}

VKX_DEFINITION view moved_to(const view& source, const device& target) {
  if (source.device == target) return source;
  if (source.device.is_cpu()) {
    const view dense = source.is_dense() ? source : dense_copy(backend_of(source.device), source);
    return upload(dense.host_address(), {source.extents, source.size, target}, source.type);
  }
  const view on_host = allocate_view({source.extents, source.size, cpu()}, source.type);
  download(source, on_host.host_address());
  return moved_to(on_host, target);
}

#endif

}  // namespace vkx::detail
