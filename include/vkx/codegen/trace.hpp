// Lanes that compute nothing: they record what is done to them in a program.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "vkx/core/launch.hpp"
#include "vkx/core/shader_features.hpp"
#include "vkx/lanes/isa.hpp"
#include "vkx/lanes/lane.hpp"
#ifdef VKX_REPRODUCIBLE
#include "vkx/math/rounded.hpp"
#endif

namespace vkx::detail {

// Each of these adds to the program that this thread is recording. A literal has no operand to carry that.
value_id record_constant(dtype type, std::uint64_t bits);
value_id record_argument(dtype type, std::uint64_t bits);
value_id record_operation(opcode op, dtype type, value_id a, value_id b = -1, value_id c = -1);
value_id record_branch(dtype type, value_id rare, value_id usual, value_id slow);

/// Records a loop: first each variable, then the next value of each, then the condition.
class recorded_loop {
 public:
  explicit recorded_loop(std::uint32_t limit);

 protected:
  value_id record_carried(dtype type, value_id initial);
  void record_next(value_id next) { values_.push_back(next); }
  void record_end(value_id condition);
  value_id record_result(dtype type, value_id variable) const;

 private:
  std::uint32_t limit_;
  value_id start_;
  std::int64_t repeated_before_;
  value_id loop_ = -1;
  small_vector<value_id> values_;  // each variable and its first value, and then all the next values
};

/// Those of the device that this thread is recording for.
const shader_features& recorded_features();

template <bool shader_features::*Feature>
struct if_device {
  operator bool() const { return recorded_features().*Feature; }
};

/// The part of a `trace_port` that has no types. For as long as it lives, this thread records into its
/// program.
class recorder {
 public:
  recorder(program& target, const trace_arguments& arguments, std::size_t outputs);
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  ~recorder();

  const void* function(std::size_t slot) const { return arguments_.functions[slot]; }

 protected:
  value_id record_input(dtype type, std::size_t input, std::size_t part) const;
  value_id record_scalar(dtype type, std::size_t slot, std::size_t part) const;
  void record_output(dtype type, std::size_t output, value_id x) const;

 private:
  program& target_;
  const trace_arguments& arguments_;
  program* outer_;
};

inline namespace VKX_ISA {

struct trace_family {
#ifdef VKX_REPRODUCIBLE
  static constexpr bool fuses_multiply_add = false;
  static constexpr bool converts_float16 = false;
#else
  static constexpr if_device<&shader_features::fuses_multiply_add> fuses_multiply_add{};
  static constexpr if_device<&shader_features::converts_float16> converts_float16{};
#endif
  static constexpr bool rounds_division = VKX_SAME_BITS;  // Vulkan's own is 2.5 ULP off
  static constexpr bool trusts_subnormals = false;
  static constexpr bool compares_nan = true;
  static constexpr bool is_traced = true;

  template <class T>
  using registers = value_id;
  template <class T>
  using mask_for = bool;

  template <lanes V>
  static V constant(element_t<V> value) {
    return recorded<V>(record_constant(type<V>, bits_of(value)));
  }

  template <lanes V>
  static V argument(element_t<V> value) {
    return recorded<V>(record_argument(type<V>, bits_of(value)));
  }

  template <opcode P, lanes Result, lanes... Operands>
  static Result apply(Operands... operands) {
#ifdef VKX_REPRODUCIBLE
    const auto rough = [](auto... x) {
      return recorded<Result>(record_operation(P, type<Result>, x.raw...));
    };
    if constexpr (P == opcode::multiply_add) {
      return [](auto a, auto b, auto c) { return a * b + c; }(operands...);
    } else if constexpr (P == opcode::divide && real_lanes<Result>) {
      return math::rounded_quotient(operands..., rough);
    } else if constexpr (P == opcode::sqrt) {
      return math::rounded_sqrt(operands..., rough);
    }
#endif
    return recorded<Result>(record_operation(P, type<Result>, operands.raw...));
  }

  template <mask_lanes Mask, lanes V>
  static V branch(Mask rare, V usual, V slow) {
    return recorded<V>(record_branch(type<V>, rare.raw, usual.raw, slow.raw));
  }

  struct loop_recorder : recorded_loop {
    using recorded_loop::recorded_loop;

    template <lanes V>
    V carried(const V& initial) {
      return recorded<V>(record_carried(type<V>, initial.raw));
    }
    template <lanes V>
    V carry(const V& next) {
      record_next(next.raw);
      return next;
    }
    void close(const mask_lanes auto& condition) { record_end(condition.raw); }
    template <lanes V>
    V result(const V& variable) const {
      return recorded<V>(record_result(type<V>, variable.raw));
    }
  };

  template <lanes V>
  static constexpr dtype type = dtype_of<element_t<V>>;

  template <lanes V>
  static V recorded(value_id id) {
    V result;
    result.raw = id;
    return result;
  }

 private:
  template <class T>
  static std::uint64_t bits_of(T value) {
    if constexpr (std::same_as<T, bool>) {
      return value ? 1 : 0;
    } else {
      return std::bit_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(value);
    }
  }
};

static_assert(lane_family<trace_family>);

/// A kernel's window on its arguments while it is traced. `loop_port` is its twin on the CPU.
class trace_port : public recorder {
 public:
  using family = trace_family;

  using recorder::recorder;

  template <lanes V, class Stored>
  V read(std::size_t input, std::size_t part = 0) const {
    return family::recorded<V>(record_input(family::type<V>, input, part));
  }

  template <lanes V>
  std::array<V, 2> read_pair(std::size_t input) const {
    return {read<V, void>(input, 0), read<V, void>(input, 1)};
  }

  /// `part` is 1 for an imaginary part.
  template <lanes V>
  V scalar(std::size_t slot, std::size_t part) const {
    return family::recorded<V>(record_scalar(family::type<V>, slot, part));
  }

  template <class Stored, lanes V>
  void write(std::size_t output, const V& x) const {
    record_output(family::type<V>, output, x.raw);
  }

  template <lanes V>
  void write_pair(std::size_t output, const V& first, const V& second) const {
    write<void>(output, first);
    write<void>(output, second);
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/codegen/trace.ipp")
