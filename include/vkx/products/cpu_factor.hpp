// A thread's packed copy of a block of one factor, in the type of the terms.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "vkx/products/cpu_pack.hpp"
#include "vkx/products/task.hpp"
#include "vkx/runtime/devices.hpp"

namespace vkx::detail {

/// Room for so many elements, and for the rest of any kernel's last vector.
inline view working_memory(std::int64_t count, dtype type) {
  constexpr std::int64_t widest_kernel = 64;
  return allocate_view({{count + widest_kernel}, count + widest_kernel, cpu()}, type);
}

class packed_factor : public row_packer {
 public:
  packed_factor(std::size_t operand, const factor_view& factor, dtype type, std::int64_t capacity)
      : row_packer(operand, factor.elements),
        widen_(factor.widen),
        wide_(working_memory(capacity, type)),
        narrow_(widen_ != nullptr ? working_memory(capacity, factor.elements.type) : wide_) {}

  std::byte* at(std::int64_t element) const { return wide_.host_address() + element * wide_.element_bytes(); }

  /// Where `pack` is to put that element.
  std::byte* place_for(std::int64_t element) const {
    return narrow_.host_address() + element * narrow_.element_bytes();
  }

  /// For the unused lanes of a last vector, which might otherwise hold numbers that are slow to work on.
  void clear(std::int64_t first, std::int64_t count) const {
    std::memset(place_for(first), 0, static_cast<std::size_t>(count * narrow_.element_bytes()));
  }

  /// Once so many elements are packed.
  void widen(std::int64_t count) const {
    if (widen_ == nullptr) return;
    const std::array<std::byte*, 2> both{at(0), place_for(0)};
    widen_->loop({both.data(), &both[1], nullptr, nullptr, divide_up(count, widen_->width) * widen_->width, 1,
                  nullptr, nullptr, false, false});
  }

 private:
  const kernel* widen_;
  view wide_;
  view narrow_;
};

}  // namespace vkx::detail
