// Lanes that compute nothing: they record what is done to them in a program.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "vkx/codegen/program.hpp"
#include "vkx/core/launch.hpp"

namespace vkx::detail {

struct trace_family {
  // Vulkan promises neither a fused multiply-add nor a correctly rounded division.
  static constexpr bool fuses_multiply_add = false;
  static constexpr bool rounds_division = false;
  static constexpr bool compares_nan = true;
  static constexpr bool is_traced = true;

  template <class T>
  using registers = value_id;
  template <class T>
  using mask_for = bool;

  /// Where this thread records. A literal has no operand that could carry it.
  static inline thread_local program* recording = nullptr;

  template <lanes V>
  static V record(instruction::form what, std::array<value_id, 3> operands, std::uint64_t literal = 0,
                  primitive op = primitive::add) {
    V result;
    result.raw = recording->add({what, dtype_of<element_t<V>>, op, operands, literal});
    return result;
  }

  template <lanes V>
  VKX_OUTLINE static V constant(element_t<V> value) {
    const auto words = words_of(value);
    return record<V>(instruction::form::constant, ids(), std::uint64_t{words[1]} << 32 | words[0]);
  }

  template <lanes V>
  VKX_OUTLINE static V argument(element_t<V> value) {
    const std::size_t first = recording->scalar_words.size();
    const auto words = words_of(value);
    recording->scalar_words.insert(recording->scalar_words.end(), words.begin(),
                                   words.begin() + word_count<V>);
    return from_words<V>(instruction::form::scalar, first);
  }

  template <primitive P, lanes Result, lanes... Operands>
  VKX_OUTLINE static Result apply(Operands... operands) {
    return record<Result>(instruction::form::operation, ids(operands.raw...), 0, P);
  }

  template <mask_lanes Mask, lanes V>
  static V branch(Mask rare, V usual, V slow) {
    return record<V>(instruction::form::branch, ids(rare.raw, usual.raw, slow.raw));
  }

  template <class V>
  static constexpr std::size_t word_count = sizeof(element_t<V>) == 8 ? 2 : 1;

  /// A value from the input words or the scalar words that start at `first`.
  template <lanes V>
  VKX_OUTLINE static V from_words(instruction::form source, std::uint64_t first) {
    const auto low = record<word>(source, ids(), first);
    if constexpr (word_count<V> == 2) {
      return record<V>(instruction::form::join, ids(low.raw, record<word>(source, ids(), first + 1).raw));
    } else {
      return reinterpret<element_t<V>>(low);
    }
  }

  template <lanes V>
  VKX_OUTLINE static void append_words(std::vector<value_id>& words, V x) {
    if constexpr (word_count<V> == 2) {
      for (const std::uint64_t half : {0U, 1U}) {
        words.push_back(record<word>(instruction::form::half, ids(x.raw), half).raw);
      }
    } else {
      words.push_back(reinterpret<std::uint32_t>(x).raw);
    }
  }

 private:
  using word = lane<std::uint32_t, trace_family>;

  static std::array<value_id, 3> ids(value_id a = -1, value_id b = -1, value_id c = -1) { return {a, b, c}; }

  template <class T>
  static std::array<std::uint32_t, 2> words_of(T value) {
    std::array<std::uint32_t, 2> words{};
    std::memcpy(words.data(), &value, sizeof value);
    return words;
  }
};

static_assert(lane_family<trace_family>);

/// A kernel's window on its arguments while it is traced. `loop_port` is its twin on the CPU.
class trace_port {
 public:
  using family = trace_family;

  trace_port(program& target, const trace_arguments& arguments)
      : arguments_(arguments), outer_(std::exchange(family::recording, &target)) {}
  trace_port(const trace_port&) = delete;
  trace_port& operator=(const trace_port&) = delete;
  ~trace_port() { family::recording = outer_; }

  template <lanes V, class Stored>
  V read(std::size_t input) const {
    return family::from_words<V>(instruction::form::input, first_word(input));
  }

  template <lanes V>
  std::array<V, 2> read_pair(std::size_t input) const {
    return {read<V, void>(input),
            family::from_words<V>(instruction::form::input, first_word(input) + family::word_count<V>)};
  }

  /// `part` is 1 for an imaginary part.
  template <lanes V>
  V scalar(std::size_t slot, std::size_t part) const {
    const auto first = static_cast<std::size_t>(arguments_.scalar_words[slot]);
    return family::from_words<V>(instruction::form::scalar, first + part * family::word_count<V>);
  }

  const void* function(std::size_t slot) const { return arguments_.functions[slot]; }

  template <class Stored, lanes V>
  void write(std::size_t output, const V& x) const {
    family::append_words(family::recording->outputs[output], x);
  }

  template <lanes V>
  void write_pair(std::size_t output, const V& first, const V& second) const {
    write<void>(output, first);
    write<void>(output, second);
  }

 private:
  std::uint64_t first_word(std::size_t input) const {
    return 4 * static_cast<std::uint64_t>(arguments_.input_operands[input]);
  }

  const trace_arguments& arguments_;
  program* outer_;
};

}  // namespace vkx::detail
