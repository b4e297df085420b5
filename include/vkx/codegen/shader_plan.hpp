// What a launch asks of a shader: its distinct operands and scalars, and where its arguments lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "vkx/codegen/frame.hpp"
#include "vkx/codegen/program.hpp"
#include "vkx/core/describe.hpp"
#include "vkx/core/shader_job.hpp"

namespace vkx::detail {

/// How an invocation reaches its four elements of an operand. This is a specialization constant, so one
/// compiled shader serves every size, offset and stride.
enum class access : std::uint32_t { aligned, repeated, strided };

inline constexpr int pushed_words = 32;     // the most that every device allows
inline constexpr int spilled_words = 4096;  // likewise, for a uniform buffer

/// The place of each 32-bit argument. Operands are numbered as in a walk.
struct argument_layout {
  static constexpr int rows = 0;
  static constexpr int row_length = 1;
  static constexpr int row_divider = 2;
  static constexpr int fold_steps = 3;  ///< Negative to fold into what the output already holds.
  static constexpr int row_quads = 4;
  static constexpr int first_scalar = 5;

  int operands;
  int scalar_words;
  int position_inputs;
  int gathers;  ///< The last operands are their indices.
  bool folds;   ///< Whether it is one reduction, which may step along an outer axis.

  int first_gather() const { return operands - gathers; }
  int offset(int operand) const { return first_scalar + scalar_words + operand; }
  int row_stride(int operand) const { return offset(operands) + operand; }
  int fold_stride(int operand) const { return row_stride(operands) + operand; }
  /// The two words of the offset that a position input counts from.
  int position_base(int nth) const { return fold_stride(folds ? operands : 0) + 2 * nth; }
  /// The extent and the stride of the gather whose indices are that operand.
  int gather_axis(int operand) const {
    return position_base(position_inputs) + 2 * (operand - first_gather());
  }
  /// From the inside out, each outer axis has its extent, its divider, and a stride for each operand.
  int outer_axis(int nth) const { return gather_axis(operands) + nth * (2 + operands); }
};

/// The number of each specialization constant.
struct constant_layout {
  static constexpr int workgroup = 0;
  static constexpr int outer_axes = 1;
  static constexpr int ragged = 2;
  static constexpr int tiled = 3;
  static constexpr int skewed = 4;
  static constexpr int team = 5;
  static constexpr int turns = 6;
  static constexpr int flat = 7;
  static constexpr int first_access = 8;
};

class shader_plan {
  // Planning is part of every evaluation, so its lists come from the stack unless they are long.
  template <class T>
  using list = stack_vector<T, 32>;

 public:
  shader_plan(launch_list given, const shader_features& target)
      : steps(given), device(target), frame(given[0]->frame) {
    if (frame != nullptr) inputs.append(frame->sources.data(), frame->sources.size());
    for (const launch* step : steps) {
      for (const view* output : step->outputs) {
        if (output->memory) outputs.push_back(output);
      }
      for (const view* input : step->inputs) places_.push_back(add_input(*input));
      add_scalars(step->scalars);
      has_map_ = has_map_ || !step->functions.empty();
    }
    // A lambda's captures may have changed its scalars, or even its code.
    if (has_map_) {
      const program& code = traced();
      scalar_words.clear();
      scalar_words.append(code.scalar_words.data(), code.scalar_words.size());
    }
  }

  const launch_list steps;
  const shader_features& device;
  const shader_frame* const frame;
  list<const view*> outputs;         ///< Those that have storage.
  list<const view*> inputs;          ///< Each once.
  list<const gather_term*> gathers;  ///< Those of the inputs, in order.
  list<std::uint32_t> scalar_words;

  const launch& last_step() const { return *steps[steps.size() - 1]; }

  /// How many reductions hand their result to later steps in a register. Those results are the first outputs.
  int row_values() const { return static_cast<int>(steps.size()) - 1; }

  /// The program's first inputs are in registers: those, or what a frame computes.
  int given_inputs() const { return frame != nullptr ? 1 : row_values(); }

  /// The program's input for each of a step's.
  array_ref<const int> inputs_of(std::size_t step) const {
    const int* first = places_.data();
    for (const launch* each : steps.first(step)) first += each->inputs.size() + each->scalars.size();
    return {first, steps[step]->inputs.size()};
  }

  /// It has the outputs of each step in turn. That of a reduction is the value to fold.
  VKX_OUTLINE const program& traced() {
    if (traced_) return *traced_;
    program& code = traced_.emplace(device);
    code.scalar_words.append(scalar_words.data(), scalar_words.size());
    decltype(code.outputs) results;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      trace_step(code, *steps[step], inputs_of(step));
      for (auto& words : code.outputs) results.push_back(std::move(words));
      code.outputs.clear();
    }
    code.outputs = std::move(results);
    // A driver may take minutes over thousands of loads, and a loop in `map` repeats few values.
    if (code.scalar_words.size() > spilled_words) code.merge_equal_scalars(spilled_words / 2);
    return code;
  }

  VKX_OUTLINE argument_layout layout() const {
    const auto positions =
        std::count_if(inputs.begin(), inputs.end(), [](const view* v) { return !v->memory; });
    return {static_cast<int>(outputs.size() + inputs.size() + gathers.size()),
            static_cast<int>(scalar_words.size()), static_cast<int>(positions),
            static_cast<int>(gathers.size()), steps.size() == 1 && steps[0]->fold != nullptr};
  }

  /// Whether the arguments might not fit a uniform buffer, and so take a storage buffer.
  bool has_argument_table() const {
    const std::size_t operands = outputs.size() + inputs.size() + gathers.size();
    return scalar_words.size() + (max_rank + 4) * (operands + 2) > spilled_words;
  }

  /// Whether an output has this operand's storage. If not, a compiler may move its loads past the stores.
  bool writes_to(const view& operand) const {
    for (const view* output : outputs) {
      if (output->memory == operand.memory) return true;
    }
    return false;
  }

  /// For each element. A `map` hides its ops, so there they are estimated from its instructions.
  std::int64_t ops() const {
    if (has_map_) return (std::ssize(traced_->code) + traced_->repeated) / 8;
    std::int64_t count = 0;
    for (const launch* step : steps) {
      if (step->code != nullptr) for_each_op(*step->code, [&](const char* /*name*/) { ++count; });
    }
    return count;
  }

  int look_ups() const {
    return static_cast<int>(
        std::count_if(gathers.begin(), gathers.end(), [](const gather_term* d) { return !d->wraps(); }));
  }

  /// Whether it may write a `bad_index_report`.
  bool reports() const { return look_ups() > 0 || (has_map_ && traced_->repeated > 0); }

  /// How many operands have storage, whether or not the device can bind so many.
  int buffers() const {
    const argument_layout arguments = layout();
    return arguments.first_gather() - arguments.position_inputs + look_ups();
  }

  /// Plans with equal keys print the same shader. Without `map`, making one takes no tracing.
  /// The caller keeps the string, so that a warm call allocates nothing.
  void write_key(std::string& bytes) {
    bytes.clear();
    for (const launch* step : steps) append_key(bytes, *step);
    append(bytes, bytes_of(places_.data(), places_.size()));
    if (frame != nullptr) {
      append(bytes, bytes_of(&frame->print, 1));
      append(bytes, bytes_of(frame->subjects.data(), frame->subjects.size()));
      for (const view* source : frame->sources) bytes += writes_to(*source) ? 'w' : 'r';
    }
    if (!has_map_) return;
    append(bytes, bytes_of(traced().code.data(), traced().code.size()));
    for (const auto& words : traced().outputs) append(bytes, bytes_of(words.data(), words.size()));
    text(scalar_words.size()).append_to(bytes);
  }

 private:
  VKX_OUTLINE static void append(std::string& key, std::string_view bytes) { key += bytes; }

  void append_key(std::string& bytes, const launch& work) const {
    const fusion* const fused = work.code != nullptr ? work.code->stages : nullptr;
    const std::array<const void*, 2> code{fused != nullptr ? nullptr : work.code, work.fold};
    append(bytes, bytes_of(code.data(), code.size()));
    if (fused != nullptr) {
      append(bytes, bytes_of(fused->stages.data(), fused->stages.size()));
      append(bytes, bytes_of(fused->places.data(), fused->places.size()));
    }
    for (const auto& views : {work.outputs, work.inputs}) {
      for (const view* each : views) {
        bytes += static_cast<char>((each->memory ? each->element_bytes() : 0) + (writes_to(*each) ? 32 : 0));
        for (const gather_term& own : gathers_of(*each))
          bytes += static_cast<char>('A' + static_cast<int>(own.indices.type));
      }
    }
  }

  /// Each of several steps has its own copy of a view that they share.
  int add_input(const view& input) {
    const bool has_copies = steps.size() > 1;
    for (int value = 0; value < row_values() && value < std::ssize(outputs); ++value) {
      if (input.memory == outputs[value]->memory) return value;
    }
    if (frame != nullptr && &input == frame->value) return 0;
    int place = given_inputs();
    for (const view* known : inputs) {
      if (known == &input || (has_copies && has_same_elements(*known, input))) return place;
      ++place;
    }
    inputs.push_back(&input);
    for (const gather_term& each : gathers_of(input)) gathers.push_back(&each);
    return place;
  }

  void add_scalars(array_ref<const scalar_argument> scalars) {
    const std::size_t first_place = places_.size();
    for (const scalar_argument& scalar : scalars) {
      std::size_t first = 0;
      while (scalars[first] != scalar) ++first;
      const bool is_new = &scalars[first] == &scalar;
      places_.push_back(is_new ? static_cast<int>(scalar_words.size()) : places_[first_place + first]);
      if (is_new) scalar_words.append(scalar.words.data(), scalar.word_count);
    }
  }

  static void trace_step(program& code, const launch& work, array_ref<const int> places) {
    if (work.code != nullptr) {
      return work.code->trace(
          code, {places, {places.end(), work.scalars.size()}, work.functions.data(), work.code->stages});
    }
    small_vector<value_id>& words = code.outputs.push_back({});
    for (int word = 0; 4 * word < work.inputs[0]->element_bytes(); ++word) {
      words.push_back(code.add({.what = instruction::form::input,
                                .type = dtype::uint32,
                                .literal = static_cast<unsigned>(4 * places[0] + word)}));
    }
  }

  list<int>
      places_;  // for each step: the program's input for each of its own, then the first word of each scalar
  bool has_map_ = false;
  std::optional<program> traced_;
};

}  // namespace vkx::detail
