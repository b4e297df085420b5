// Indices and counts are worked out in 32-bit words. They become `std::int64_t` only as they are stored, by
// moving bits, so a device needs no 64-bit integers for them.
#pragma once

#include <array>
#include <cstdint>

#include "vkx/expr/chain.hpp"

namespace vkx::detail {

struct lower_word_op : basic_op<takes::integers> {
  static constexpr auto name = "index";
  static constexpr dtype result_dtype(dtype /*operand*/) { return dtype::uint32; }
  VKX_INLINE static auto formula(const auto& words) { return words.low; }
};

/// Writes a word, or the lower one of a pair, as a 64-bit integer.
template <class Formula>
struct index_body {
  static constexpr slots uses = Formula::uses + width_of<position>;
  static constexpr std::size_t output_count = 1;
  static constexpr std::array output_types{dtype::int64};

  static constexpr void name_ops(const char**& next) { Formula::name_ops(next); }

  VKX_INLINE static void run(const auto& port) {
    const auto given = Formula::evaluate(port, {}).lanes;
    if constexpr (std::same_as<typename Formula::value_type, position>) {
      store_element<position>(port, 0, {given.low, 0});
    } else {
      store_element<position>(port, 0, {given, 0});
    }
  }
};

template <class Chain>
auto as_indices(const Chain& words) {
  return leaf<input<std::int64_t, origin::graph>>(
      elementwise_value(kernel_for<index_body<typename Chain::formula>>, space_of(words), words.arguments));
}

inline namespace VKX_ISA {

template <class Word = std::uint32_t>
auto words_of(graph_value elements) {
  return leaf<input<Word, origin::graph>>(std::move(elements));
}

/// Each element's place in row-major order.
template <class Positions = position_chain>
auto counting(const domain& space) {
  return expression_algebra::apply<lower_word_op>(Positions(space));
}

}  // namespace VKX_ISA

inline void require_word_indices(const char* operation, std::int64_t count) {
  if (count > INT32_MAX)
    fail<shape_error>(operation, count, " elements are more than it can number (2^31 - 1)");
}

}  // namespace vkx::detail
