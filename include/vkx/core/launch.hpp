// The one command that a back end takes: a kernel or a routine, and its arguments.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/core/view.hpp"

namespace vkx::detail {

class pass_runner;
class program;
class shader_runner;
struct fusion;
struct shader_frame;
/// An index into `program::code`.
using value_id = std::int32_t;

struct scalar_argument {
  std::array<std::uint32_t, 4> words;
  std::uint32_t word_count;
  /// Copies of one scalar share this, so a shader merges them; scalars that are merely equal do not.
  std::uint32_t identity;

  friend bool operator==(const scalar_argument&, const scalar_argument&) = default;
};

/// Has a CPU loop prefetch an operand whose elements are the kernel's widest.
struct early_read {
  std::size_t operand;
  std::int64_t bytes_ahead;
};

/// More would take more instructions than they save.
inline constexpr std::size_t most_early_reads = 4;

/// Dense runs of elements for a kernel's CPU loop.
struct loop_arguments {
  std::byte* const* outputs;
  const std::byte* const* inputs;  ///< These come right after the outputs.
  const scalar_argument* scalars;
  const void* const* functions;
  std::int64_t count;             ///< A multiple of the kernel's width, and not 0.
  std::int64_t rows;              ///< How many such runs there are,
  const std::int64_t* row_steps;  ///< and the bytes between them in each output, then in each input.
  const early_read* early_reads;  ///< Null, or `most_early_reads` of them.
  bool stream;                    ///< Write past the cache. Every output's runs must start on cache lines.
  /// Each of the kernel's `invariant_inputs` is one value along a run. Those of the runs lie side by side,
  /// with room for a vector after the last.
  bool has_invariants;
  const fusion* stages = nullptr;  ///< The kernel's own.
};

/// Where a shader finds each input and scalar, once repeats are merged.
struct trace_arguments {
  array_ref<const int> input_operands;  ///< `~n` stands for entry `n` of the program's `passed_on`.
  array_ref<const int> scalar_words;
  const void* const* functions;
  const fusion* stages = nullptr;  ///< The kernel's own.
};

/// The code for one element of an expression, in both of its forms.
struct kernel {
  int width;
  void (*loop)(const loop_arguments&);
  void (*trace)(program&, const trace_arguments&);
  /// A bit for each input that a reduction made. Where all of them are constant along a run, what depends on
  /// them alone is loop-invariant.
  std::uint64_t invariant_inputs = 0;
  int widest_bytes = 0;  ///< Of any element that it works on.
  array_ref<const dtype> output_types = {};
  array_ref<const char* const> op_names = {};
  const fusion* stages = nullptr;  ///< If it is made of other kernels.

  bool may_be_invariant(std::size_t input) const {
    return input < 64 && (invariant_inputs >> input & 1) != 0;
  }
};

/// A block of dense rows in host memory.
struct dense_rows {
  const std::byte* first;
  std::int64_t pitch;  ///< In bytes.
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t bytes_ahead = 0;  ///< How far ahead to prefetch.
};

/// An associative op that folds many elements of one type into one. Its address identifies it.
struct reducer {
  const char* name;
  dtype type;
  const void* identity;  ///< What folding no elements gives.
  void (*fold_each_row)(const dense_rows&, std::byte* results);
  void (*fold_each_column)(const dense_rows&, std::byte* results);
  void (*trace)(program&, const trace_arguments&);  ///< Two inputs and one output.
  bool (*in_passes)(const pass_runner&);
};

inline constexpr std::int64_t vectors_per_partial = 16;

/// How each kind of device carries out a launch that is not just its kernel at every index.
struct routine {
  const char* name;
  void (*on_cpu)(const launch&);
  /// Returns false, having done nothing, if the device lacks a type. Null if the shader is generated.
  bool (*on_gpu)(shader_runner&, const launch&) = nullptr;
};

/// A kernel to run at every index of `space`, to which all the views broadcast; or else what `method` says.
struct launch {
  const domain& space;
  const kernel* code = nullptr;               ///< Null for a bitwise copy of the one input.
  array_ref<const view* const> outputs = {};  ///< Those without storage are discarded.
  array_ref<const view* const> inputs = {};
  array_ref<const scalar_argument> scalars = {};
  array_ref<const void* const> functions = {};  ///< The lambdas given to `map`.
  const routine* method = nullptr;
  const void* parameters = nullptr;  ///< The routine's own.
  /// If set, there is one output, and the axes along which it broadcasts are folded into it.
  const reducer* fold = nullptr;
  /// Optional: the kernel's CPU loop with that fold in its registers. It writes one vector for each
  /// `vectors_per_partial` that it reads, and one for what is left of a run.
  const kernel* partial_fold = nullptr;
  /// A hint to a CPU kernel that works on part of something large: the elements this far on are wanted next.
  std::int64_t read_ahead = 0;
  const shader_frame* frame = nullptr;  ///< On a GPU: what computes one of the inputs, in the same shader.

  std::size_t operand_count() const { return outputs.size() + inputs.size(); }
  /// The outputs count first.
  const view& operand(std::size_t i) const {
    return *(i < outputs.size() ? outputs[i] : inputs[i - outputs.size()]);
  }
};

/// Launches that run as one: reductions along the same rows, and then perhaps a kernel over those rows.
using launch_list = array_ref<const launch* const>;

/// An output that a kernel computes and nothing keeps.
inline view discarded_output(const domain& space, dtype type) {
  return dense_view({{}, 1, space.device}, type, nullptr);
}

}  // namespace vkx::detail
