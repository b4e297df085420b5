// Moving elements between the host and devices.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "vkx/core/launch.hpp"
#include "vkx/runtime/devices.hpp"

namespace vkx::detail {

/// `from` must broadcast to `to`, and have no gathers and no overlap with it. Every device can do this.
void copy_disjoint(backend& executor, const view& to, const view& from);

view dense_copy(backend& executor, const view& source);

/// Sets every element of new storage to the one at `value`.
/// A copy moves bits, so this works where the device lacks the type.
void fill(backend& executor, const view& target, const void* value);

/// A view where strides allow it, and otherwise a copy.
view reshaped(backend& executor, const view& source, const shape& extents);

/// A dense CPU view of memory that the caller keeps alive.
view borrowed_view(const void* first, bool read_only, const shape& extents, dtype type);

/// The same with strides, which are checked.
view borrowed_view(const char* operation, const void* first, bool read_only, const shape& extents,
                   const shape& strides, dtype type);

/// Whether the device's kernels can write straight into the host's memory.
inline bool writes_host_memory(const device& on) { return on.is_cpu(); }

/// The address of the first element. Refuses a device whose memory the host cannot use.
std::byte* address_on_host(const char* operation, const view& elements);

/// That of one element, whose index is checked.
std::byte* element_address(const view& elements, array_ref<const std::int64_t> index);

/// New storage on `space.device`, holding the row-major elements at `first`.
view upload(const void* first, const domain& space, dtype type);

/// Writes the elements in row-major order at `first`, which may overlap them only if they are dense.
void download(backend& owner, const view& source, void* first);

inline void download(const view& source, void* first) { download(backend_of(source.device), source, first); }

/// The same elements on `target`: `source` itself if it is there already.
view moved_to(const view& source, const device& target);

inline constexpr std::array<std::byte, 16> zero_of_any_type{};

inline void fill_with_zeros(backend& executor, const view& target) {
  fill(executor, target, zero_of_any_type.data());
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/runtime/transfer.ipp")
