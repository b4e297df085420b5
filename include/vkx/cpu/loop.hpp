// The one loop that each expression compiles to on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/read_ahead.hpp"
#include "vkx/lanes/simd.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// Hoisting pays only beside inputs that do change.
template <class Body>
inline constexpr std::uint64_t invariant_inputs_of =
    Body::uses.inputs <= 64 && !Body::uses.is_all_folded() ? Body::uses.folded_inputs : 0;

/// A kernel's window on its arguments. They are copied here so that the compiler can see that no store
/// changes them, and keeps them in registers.
template <class Body>
class loop_port {
 public:
  using family = host_family<Body::uses.widest_lane>;

  /// For values that a port keeps in memory. They are apart from it, so that its own members can stay in
  /// registers.
  struct room {};
  // A port with segments (`chain/fission.hpp`) replaces these two.
  static constexpr std::size_t longest_turn = max_elements;
  VKX_INLINE void run_segments(std::size_t /*end*/) {}

  VKX_INLINE loop_port(const loop_arguments& arguments, room /*unused*/)
      : early_reads_(arguments.early_reads), stream_(arguments.stream) {
    copy_in(outputs_, arguments.outputs);
    copy_in(inputs_, arguments.inputs);
    copy_in(scalars_, arguments.scalars);
    copy_in(functions_, arguments.functions);
    if (early_reads_ == nullptr) return;
    VKX_UNROLL
    for (std::size_t i = 0; i < ahead_.size(); ++i)
      ahead_[i] = beyond(arguments.outputs[early_reads_[i].operand], early_reads_[i].bytes_ahead);
  }

  std::size_t index = 0;

  VKX_INLINE void read_ahead() const {
    constexpr std::size_t bytes = Body::uses.widest_bytes;
    if (early_reads_ == nullptr) return;
    VKX_UNROLL
    for (const void* row : ahead_)
      prefetch_lines<family::width * bytes>(row, static_cast<std::int64_t>(index * bytes));
  }

  /// Moves to the next vector, and says whether that is before `end`.
  VKX_INLINE bool advance(std::size_t end) {
    index = opaque_count(index + family::width);
    return index < end;
  }

  VKX_INLINE void next_row(const std::int64_t* steps) {
    if (early_reads_ != nullptr) {
      VKX_UNROLL
      for (std::size_t i = 0; i < ahead_.size(); ++i)
        ahead_[i] = beyond(ahead_[i], steps[early_reads_[i].operand]);
    }
    VKX_UNROLL
    for (std::byte*& each : outputs_) each += *steps++;
    VKX_UNROLL
    for (const std::byte*& each : inputs_) each += *steps++;
    index = 0;
  }

  template <lanes V, class Stored>
  VKX_INLINE V read(std::size_t input) const {
    return family::template load<V, Stored>(inputs_[input] + index * sizeof(Stored));
  }

  template <lanes V>
  VKX_INLINE std::array<V, 2> read_pair(std::size_t input) const {
    return family::template load_pair<V>(inputs_[input] + index * 2 * sizeof(element_t<V>));
  }

  template <lanes V>
  VKX_INLINE V scalar(std::size_t slot, std::size_t part) const {
    element_t<V> value;
    std::memcpy(&value, &scalars_[slot].words[part * sizeof value / 4], sizeof value);
    return V(value);
  }

  VKX_INLINE const void* function(std::size_t slot) const { return functions_[slot]; }

  template <class Stored, lanes V>
  VKX_INLINE void write(std::size_t output, const V& x) const {
    family::template store<Stored>(outputs_[output] + index * sizeof(Stored), x, stream_);
  }

  template <lanes V>
  VKX_INLINE void write_pair(std::size_t output, const V& first, const V& second) const {
    family::store_pair(outputs_[output] + index * 2 * sizeof(element_t<V>), first, second, stream_);
  }

 private:
  static constexpr std::size_t unfolded_operands =
      Body::output_count + Body::uses.inputs - Body::uses.folded_count();

  template <class T, std::size_t Count>
  VKX_INLINE static void copy_in(std::array<T, Count>& to, const T* from) {
    VKX_UNROLL
    for (T& each : to) each = *from++;
  }

  std::array<std::byte*, Body::output_count> outputs_;
  std::array<const std::byte*, Body::uses.inputs> inputs_;
  std::array<scalar_argument, Body::uses.scalars> scalars_;
  std::array<const void*, Body::uses.functions> functions_;
  std::array<const void*, std::min(most_early_reads, unfolded_operands)> ahead_{};
  const early_read* early_reads_;
  bool stream_;
};

/// One that computes a formula of values that are constant along each run, such as a row's deviation in a
/// layer norm, for a vector's worth of runs at once.
template <class Body>
class hoisting_port : public loop_port<Body> {
 public:
  using family = typename loop_port<Body>::family;
  static constexpr bool hoists = true;

  using widest_value = std::array<lane<double, family>, 2>;
  struct room {
    std::array<widest_value, Body::uses.inputs> hoisted;
  };

  VKX_INLINE hoisting_port(const loop_arguments& arguments, room& memory)
      : loop_port<Body>(arguments, {}),
        has_invariants_(arguments.has_invariants),
        hoisted_(memory.hoisted.data()) {}

  VKX_INLINE void next_row(const std::int64_t* steps) {
    loop_port<Body>::next_row(steps);
    lane_ = (lane_ + 1) % family::width;
  }

  template <class Formula>
  VKX_INLINE auto hoisted(const auto& at) const {
    const loop_port<Body>& plain = *this;
    using value = decltype(Formula::evaluate(plain, at));
    void* const place = &hoisted_[at.inputs];
    if (!has_invariants_ || (this->index | lane_) == 0) new (place) value(Formula::evaluate(plain, at));
    const value& all = *std::launder(static_cast<const value*>(place));
    if (!has_invariants_) return all;
    return value(spread(all.lanes));
  }

 private:
  template <class V>
  VKX_INLINE V spread(const V& x) const {
    if constexpr (lanes<V>) {
      return family::spread(x, lane_);
    } else {
      const auto& [first, second] = x;
      return {spread(first), spread(second)};
    }
  }

  bool has_invariants_;
  std::size_t lane_ = 0;
  widest_value* hoisted_;
};

template <class Body>
using unsplit_port = std::conditional_t<invariant_inputs_of<Body> != 0, hoisting_port<Body>, loop_port<Body>>;

template <class Body, class Port>
VKX_FLATTEN void cpu_loop(const loop_arguments& arguments) {
  typename Port::room memory;
  Port port(arguments, memory);
  const auto count = static_cast<std::size_t>(arguments.count);
  for (std::int64_t rows = arguments.rows;; port.next_row(arguments.row_steps)) {
    do {  // with a test first, g++ merges the loops, and leaves the scalars' broadcasts inside
      const std::size_t end =
          Port::longest_turn < max_elements ? std::min(count, port.index + Port::longest_turn) : count;
      port.run_segments(end);
      do {
        port.read_ahead();
        Body::run(port);
      } while (port.advance(end));
    } while (port.index < count);
    if (--rows == 0) return;
  }
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
