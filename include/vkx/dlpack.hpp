// Shares CPU tensors with other libraries, without a copy. This header needs DLPack's: link `vkx::dlpack`.
#pragma once

#include "vkx/vkx.hpp"
// That must be first: it sets aside the macros of <windows.h>.
#include "vkx/exchange/dlpack_tensors.hpp"

namespace vkx {

/// The elements live on until the consumer has called the deleter.
template <expression E>
[[nodiscard]] DLManagedTensor* to_dlpack(const E& source) {
  const tensor<value_type_t<E>>& values = source;
  if (elements_of(values).memory->read_only)
    detail::fail<value_error>("to_dlpack",
                              "the tensor is read-only, which a DLManagedTensor cannot say: clone() it, or "
                              "use to_dlpack_versioned");
  return detail::exported<DLManagedTensor>(elements_of(values));
}

/// The last tensor that uses the elements calls the deleter. If this throws, that is still the caller's to
/// do.
template <element T>
tensor<T> from_dlpack(DLManagedTensor* managed) {
  detail::require_managed(managed);
  return tensor<T>(detail::imported(managed, detail::dtype_of<T>, false));
}

#ifdef DLPACK_MAJOR_VERSION

/// DLPack 1's form, which says whether the elements may be written.
template <expression E>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack_versioned(const E& source) {
  const tensor<value_type_t<E>>& values = source;
  auto* const managed = detail::exported<DLManagedTensorVersioned>(elements_of(values));
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = elements_of(values).memory->read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  return managed;
}

template <element T>
tensor<T> from_dlpack(DLManagedTensorVersioned* managed) {
  detail::require_managed(managed);
  if (managed->version.major != DLPACK_MAJOR_VERSION)
    detail::fail<value_error>("from_dlpack", "the tensor is of DLPack ", managed->version.major, ", not ",
                              DLPACK_MAJOR_VERSION);
  return tensor<T>(
      detail::imported(managed, detail::dtype_of<T>, (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0));
}

#endif

}  // namespace vkx
