// Copies, fills, uploads and downloads, each through its device's back end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

VKX_DEFINITION void copy_disjoint(backend& executor, const view& to, const view& from) {
  if (to.size == 0) return;
  executor.run({to, nullptr, std::array{&to}, std::array{&from}});
}

VKX_DEFINITION view dense_copy(backend& executor, const view& source) {
  view copy = allocate_view(executor, source, source.type);
  copy_disjoint(executor, copy, source);
  return copy;
}

VKX_DEFINITION void fill(backend& executor, const view& target, const void* value) {
  // A whole block can take a value that is one word repeated.
  std::array<std::uint32_t, 4> words{};
  const auto bytes = static_cast<std::size_t>(target.element_bytes());
  for (std::size_t at = 0; at < sizeof words; at += bytes)
    std::memcpy(array_ref(words).bytes().data() + at, value, bytes);
  if (std::cmp_equal(target.bytes(), target.memory->bytes()) &&
      words == std::array{words[0], words[0], words[0], words[0]} &&
      (target.size == 0 || executor.fill(*target.memory, words[0])))
    return;
  const view one = allocate_view(executor, {{}, 1, target.device}, target.type);
  executor.upload(*one.memory, 0, {static_cast<const std::byte*>(value), one.bytes()});
  copy_disjoint(executor, target, one);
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

VKX_DEFINITION view borrowed_view(const char* operation, const void* first, bool read_only,
                                  const shape& extents, const shape& strides, dtype type) {
  view elements = borrowed_view(first, read_only, extents, type);
  if (strides.size() != extents.size()) {
    fail<shape_error>(operation, "the strides ", strides, " do not match shape ", extents);
  }
  if (first == nullptr && elements.size > 0) fail<value_error>(operation, "the pointer is null");
  std::int64_t room = max_elements;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::int64_t steps = std::max<std::int64_t>(extents[axis] - 1, 1);
    if (strides[axis] > room / steps || strides[axis] < -room / steps) {
      fail<shape_error>(operation, "the strides ", strides, " overflow with shape ", extents);
    }
    room -= std::abs(strides[axis]) * (extents[axis] > 1 ? steps : 0);
  }
  elements.strides = strides;
  return elements;
}

VKX_DEFINITION std::byte* element_address(const view& elements, array_ref<const std::int64_t> index) {
  constexpr auto name = "operator()";
  if (!elements.device.is_cpu())
    fail<device_error>(name, "the tensor is on '", elements.device.name(),
                       "'; use slice(i, j).item(), or .to(vkx::cpu()) first");
  if (index.size() != elements.extents.size())
    fail<shape_error>(name, "shape ", elements.extents, " needs ", elements.extents.size(), " indices, not ",
                      index.size());
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const std::int64_t extent = elements.extents[axis];
    if (index[axis] < -extent || index[axis] >= extent)
      fail<shape_error>(name, "index ", index[axis], " is out of range on axis ", axis, " of shape ",
                        elements.extents);
    offset += (index[axis] < 0 ? index[axis] + extent : index[axis]) * elements.strides[axis];
  }
  return elements.host_address() + offset * elements.element_bytes();
}

VKX_DEFINITION std::byte* address_on_host(const char* operation, const view& elements) {
  if (!elements.device.is_cpu())
    fail<device_error>(operation, "the tensor is on '", elements.device.name(),
                       "'; use .to(vkx::cpu()) first");
  return elements.host_address();
}

VKX_DEFINITION view upload(const void* first, const domain& space, dtype type) {
  view fresh = allocate_view(space, type);
  if (fresh.size > 0) {
    backend_of(space.device).upload(*fresh.memory, 0, {static_cast<const std::byte*>(first), fresh.bytes()});
  }
  return fresh;
}

VKX_DEFINITION void download(backend& owner, const view& source, void* first) {
  if (source.size == 0) return;
  if (owner.is_cpu() && !source.is_dense())
    return copy_disjoint(owner, borrowed_view(first, false, source.extents, source.type), source);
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

}  // namespace vkx::detail
