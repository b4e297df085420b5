// Turns views into DLPack's tensors and back. Each side keeps the other's memory alive through its deleter.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <memory>

#include "vkx/expr/creation.hpp"

namespace vkx::detail {

inline DLDataType dlpack_type(dtype type) {
  constexpr int bool_code = 6;  // headers before version 0.8 have no name for it
  const dtype_facts& own = facts(type);
  int code = own.is_signed ? kDLInt : kDLUInt;
  if (own.kind == kind::boolean) code = bool_code;
  if (own.kind == kind::floating) code = type == dtype::bfloat16 ? kDLBfloat : kDLFloat;
  if (own.kind == kind::complex) code = kDLComplex;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * own.bytes), 1};
}

inline std::string dlpack_type_name(const DLDataType& given) {
  for (int index = 0; index < static_cast<int>(dtype::position); ++index) {
    const DLDataType known = dlpack_type(static_cast<dtype>(index));
    if (known.code == given.code && known.bits == given.bits && given.lanes == 1)
      return std::string(facts(static_cast<dtype>(index)).name);
  }
  return join({"DLPack's type ", given.code, " of ", given.lanes, " x ", given.bits, " bits"});
}

/// `Managed` is `DLManagedTensor` or `DLManagedTensorVersioned`.
template <class Managed>
Managed* exported(const view& elements) {
  struct lent {
    view elements;
    Managed managed{};
  };
  std::byte* const first = address_on_host("to_dlpack", elements);
  auto* const own = new lent{elements};
  own->managed.dl_tensor = {first,
                            {kDLCPU, 0},
                            rank_of(elements.extents),
                            dlpack_type(elements.type),
                            own->elements.extents.begin(),
                            own->elements.strides.begin(),
                            0};
  own->managed.manager_ctx = own;
  own->managed.deleter = [](Managed* self) { delete static_cast<lent*>(self->manager_ctx); };
  return &own->managed;
}

template <class Managed>
class imported_storage final : public storage {
 public:
  imported_storage(const storage& borrowed, Managed* managed)
      : storage(borrowed.host, borrowed.read_only), managed_(managed) {}
  ~imported_storage() override {
    if (managed_->deleter != nullptr) managed_->deleter(managed_);
  }

 private:
  Managed* managed_;
};

/// Takes `managed` over only if it returns.
template <class Managed>
graph_value imported(Managed* managed, dtype type, bool is_read_only) {
  constexpr auto name = "from_dlpack";
  const DLTensor& given = managed->dl_tensor;
  if (given.device.device_type != kDLCPU)
    fail<device_error>(name, "the tensor is on DLPack's device type ",
                       static_cast<int>(given.device.device_type), ", and not on the CPU");
  if (const std::string held = dlpack_type_name(given.dtype); held != facts(type).name)
    fail<value_error>(name, "the tensor holds ", held, ", not ", facts(type).name,
                      "; import it as it is, and then cast it");
  if (given.ndim < 0 || (given.ndim > 0 && given.shape == nullptr))
    fail<shape_error>(name, "the tensor has no shape");
  const auto rank = static_cast<std::size_t>(given.ndim);
  const shape extents = array_ref(given.shape, rank);
  checked_size(name, extents);
  const shape strides =
      given.strides == nullptr ? row_major_strides(extents) : shape(array_ref(given.strides, rank));
  const std::byte* const first =
      given.data == nullptr ? nullptr : static_cast<std::byte*>(given.data) + given.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(first) % static_cast<unsigned>(facts(real_dtype(type)).bytes) != 0)
    fail<value_error>(name, "the elements are not aligned for ", facts(type).name, "; copy them first");
  view elements = borrowed_view(name, first, is_read_only, extents, strides, type);
  elements.memory = std::make_shared<imported_storage<Managed>>(*elements.memory, managed);
  return share(std::move(elements));
}

inline void require_managed(const void* managed) {
  if (managed == nullptr) fail<value_error>("from_dlpack", "the pointer is null");
}

}  // namespace vkx::detail
