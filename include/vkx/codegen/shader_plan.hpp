// What a launch asks of a shader: its distinct operands and scalars, and where its arguments lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "vkx/codegen/program.hpp"
#include "vkx/core/fusion.hpp"
#include "vkx/core/shader_job.hpp"

namespace vkx::detail {

/// How an invocation reaches its four elements of an operand. This is a specialization constant, so one
/// compiled shader serves every size, offset and stride.
enum class access : std::uint32_t { aligned, repeated, strided };

inline constexpr std::uint32_t workgroup_size = 128;  // the most that every device allows
inline constexpr int pushed_words = 32;               // likewise
inline constexpr int spilled_words = 4096;            // likewise, for a uniform buffer

/// The place of each 32-bit argument. Operands are numbered as in a walk.
struct argument_layout {
  static constexpr int rows = 0;
  static constexpr int row_length = 1;
  static constexpr int row_divider = 2;
  static constexpr int fold_steps = 3;  ///< Negative to fold into what the output already holds.
  static constexpr int first_scalar = 4;

  int operands;
  int scalar_words;
  int position_inputs;
  int gathers;  ///< The last operands are their indices.
  bool folds;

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
  static constexpr int outer_axes = 0;
  static constexpr int ragged = 1;
  static constexpr int tiled = 2;
  static constexpr int team = 3;
  static constexpr int first_access = 4;
};

class shader_plan {
  // Planning is part of every evaluation, so its lists come from the stack unless they are long.
  template <class T>
  using list = stack_vector<T, 32>;

 public:
  explicit shader_plan(const launch& given) : work(given) {
    for (const view* output : work.outputs) {
      if (output->memory) outputs.push_back(output);
    }
    for (const view* input : work.inputs) {
      const std::size_t found = place_of(input, inputs.data(), inputs.size());
      places_.push_back(static_cast<int>(found));
      if (found != inputs.size()) continue;
      inputs.push_back(input);
      for (const gather_term& each : gathers_of(*input)) gathers.push_back(&each);
    }
    for (const scalar_argument& scalar : work.scalars) {
      const std::size_t first = place_of(scalar, work.scalars.data(), work.scalars.size());
      if (&work.scalars[first] != &scalar) {
        places_.push_back(places_[work.inputs.size() + first]);
        continue;
      }
      places_.push_back(static_cast<int>(scalar_words.size()));
      scalar_words.append(scalar.words.data(), scalar.word_count);
    }
    // A lambda's captures may have changed its scalars, or even its code.
    if (!work.functions.empty()) {
      const program& code = traced();
      scalar_words.clear();
      scalar_words.append(code.scalar_words.data(), code.scalar_words.size());
    }
  }

  const launch& work;
  list<const view*> outputs;         ///< Those that have storage.
  list<const view*> inputs;          ///< Each once.
  list<const gather_term*> gathers;  ///< Those of the inputs, in order.
  list<std::uint32_t> scalar_words;

  VKX_OUTLINE const program& traced() {
    if (traced_) return *traced_;
    program& code = traced_.emplace();
    code.scalar_words.append(scalar_words.data(), scalar_words.size());
    if (work.code != nullptr) {
      const array_ref<const int> places(places_.data(), places_.size());
      work.code->trace(code, {places.first(work.inputs.size()), places.from(work.inputs.size()),
                              work.functions.data(), work.code->stages});
      // A driver may take minutes over thousands of loads, and a loop in `map` repeats few values.
      if (code.scalar_words.size() > spilled_words) code.merge_equal_scalars(spilled_words / 2);
      return code;
    }
    code.outputs.resize(1);
    for (int word = 0; 4 * word < inputs[0]->element_bytes(); ++word) {
      code.outputs[0].push_back(code.add(
          {.what = instruction::form::input, .type = dtype::uint32, .literal = static_cast<unsigned>(word)}));
    }
    return code;
  }

  VKX_OUTLINE argument_layout layout() const {
    const auto positions =
        std::count_if(inputs.begin(), inputs.end(), [](const view* v) { return !v->memory; });
    return {static_cast<int>(outputs.size() + inputs.size() + gathers.size()),
            static_cast<int>(scalar_words.size()), static_cast<int>(positions),
            static_cast<int>(gathers.size()), work.fold != nullptr};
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
    if (!work.functions.empty()) return std::ssize(traced_->code) / 8;
    if (work.code == nullptr) return 0;
    std::int64_t count = std::ssize(work.code->op_names);
    if (work.code->stages == nullptr) return count;
    for (const fusion::stage& each : work.code->stages->stages) count += std::ssize(each.code->op_names);
    return count;
  }

  int look_ups() const {
    return static_cast<int>(
        std::count_if(gathers.begin(), gathers.end(), [](const gather_term* d) { return !d->wraps(); }));
  }

  /// How many operands have storage, whether or not the device can bind so many.
  int buffers() const {
    const argument_layout arguments = layout();
    return arguments.first_gather() - arguments.position_inputs + look_ups();
  }

  /// Plans with equal keys print the same shader. Without `map`, making one takes no tracing.
  /// The caller keeps the string, so that a warm call allocates nothing.
  void write_key(std::string& bytes) {
    const fusion* const fused = work.code != nullptr ? work.code->stages : nullptr;
    const std::array<const void*, 2> code{fused != nullptr ? nullptr : work.code, work.fold};
    bytes.clear();
    append(bytes, bytes_of(code.data(), code.size()));
    if (fused != nullptr) {
      append(bytes, bytes_of(fused->stages.data(), fused->stages.size()));
      append(bytes, bytes_of(fused->places.data(), fused->places.size()));
    }
    append(bytes, bytes_of(places_.data(), places_.size()));
    for (const auto views : {work.outputs, work.inputs}) {
      for (const view* each : views) {
        bytes += static_cast<char>((each->memory ? each->element_bytes() : 0) + (writes_to(*each) ? 32 : 0));
        for (const gather_term& own : gathers_of(*each))
          bytes += static_cast<char>('A' + static_cast<int>(own.indices.type));
      }
    }
    if (work.functions.empty()) return;
    append(bytes, bytes_of(traced().code.data(), traced().code.size()));
    for (const auto& words : traced().outputs) append(bytes, bytes_of(words.data(), words.size()));
    text(scalar_words.size()).append_to(bytes);
  }

 private:
  /// As `std::find`, which libstdc++ unrolls four times.
  template <class T>
  static std::size_t place_of(const T& wanted, const T* items, std::size_t count) {
    std::size_t place = 0;
    while (place < count && !(items[place] == wanted)) ++place;
    return place;
  }

  VKX_OUTLINE static void append(std::string& key, std::string_view bytes) { key += bytes; }

  list<int> places_;  // the operand of each input, then the first word of each scalar
  std::optional<program> traced_;
};

}  // namespace vkx::detail
