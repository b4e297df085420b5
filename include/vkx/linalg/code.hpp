// Gathers an element type's CPU loops and traced steps into an `lu_code`.
#pragma once

#include <cstddef>

#include "vkx/chain/kernels.hpp"
#include "vkx/linalg/cpu_blocked.hpp"

namespace vkx::detail {
namespace lu_step {

template <class T>
struct outweighs_body {
  static constexpr std::size_t output_count = 1;
  static void run(const auto& port) {
    store_element<bool>(port, 0, weight(load_element<T>(port, 0)) > weight(load_element<T>(port, 1)));
  }
};

template <class T>
struct divide_body {
  static constexpr std::size_t output_count = 1;
  static void run(const auto& port) {
    store_element<T>(port, 0, math::divide(load_element<T>(port, 0), load_element<T>(port, 1)));
  }
};

template <class T>
struct less_product_body {
  static constexpr std::size_t output_count = 1;
  static void run(const auto& port) {
    store_element<T>(
        port, 0, less_product(load_element<T>(port, 0), load_element<T>(port, 1), load_element<T>(port, 2)));
  }
};

template <class T>
struct take_pivot_body {
  static constexpr std::size_t output_count = 2;
  static void run(const auto& port) {
    const auto pivot = load_element<T>(port, 2);
    const auto result =
        times<lanes_of<T, trace_family>>({load_element<T>(port, 0), load_element<real_t<T>>(port, 1)},
                                         select(load_element<bool>(port, 3), -pivot, pivot));
    store_element<T>(port, 0, result.mantissa);
    store_element<real_t<T>>(port, 1, result.exponent);
  }
};

template <class T>
struct usable_body {
  static constexpr std::size_t output_count = 2;
  static void run(const auto& port) {
    store_element<T>(port, 0, usable(load_element<T>(port, 0)));
    store_element<bool>(port, 1, math::is_zero(load_element<T>(port, 0)));
  }
};

}  // namespace lu_step

inline namespace VKX_ISA {

template <class T>
inline constexpr lu_code lu_code_for{dtype_of<T>,
                                     factor_on_cpu<T>,
                                     solve_on_cpu<T>,
                                     trace_body<lu_step::outweighs_body<T>>,
                                     trace_body<lu_step::divide_body<T>>,
                                     trace_body<lu_step::less_product_body<T>>,
                                     trace_body<lu_step::take_pivot_body<T>>,
                                     trace_body<lu_step::usable_body<T>>};

}  // namespace VKX_ISA
}  // namespace vkx::detail
