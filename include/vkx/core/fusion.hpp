// Several kernels that run as one. Each stage reads the launch's inputs or what earlier stages have computed.
#pragma once

#include "vkx/core/launch.hpp"

namespace vkx::detail {

/// A shader of this size compiles in seconds.
inline constexpr int most_fused_ops = 400;

struct fusion {
  struct stage {
    const kernel* code;
    int first_place;  ///< Its outputs start there in `places`, and its inputs follow them.
    int input_count;
    int first_scalar;  ///< Of the launch's.
    int first_function;

    int output_count() const { return static_cast<int>(code->output_types.size()); }
  };

  stack_vector<stage, 4> stages;
  /// A place is a number: the launch's outputs come first, then its inputs, then the values in between.
  stack_vector<int, 16> places;
  stack_vector<int, 16> element_bytes;  ///< Of each place.
  int output_count = 0;
  int operand_count = 0;

  bool is_input(int place) const { return place >= output_count && place < operand_count; }
  array_ref<const int> outputs_of(const stage& each) const {
    return {&places[each.first_place], each.code->output_types.size()};
  }
  array_ref<const int> inputs_of(const stage& each) const {
    return {outputs_of(each).end(), static_cast<std::size_t>(each.input_count)};
  }
};

}  // namespace vkx::detail
