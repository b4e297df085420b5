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
  using family = host_family<Body::uses.widest_bytes>;

  VKX_INLINE explicit loop_port(const loop_arguments& arguments)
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

/// One that computes a loop-invariant formula once a run, such as a row's deviation in a layer norm.
template <class Body>
class hoisting_port : public loop_port<Body> {
 public:
  static constexpr bool hoists = true;

  VKX_INLINE explicit hoisting_port(const loop_arguments& arguments)
      : loop_port<Body>(arguments), last_fresh_(arguments.has_invariants ? 0 : ~std::size_t{0}) {}

  template <class Formula>
  VKX_INLINE auto hoisted(const auto& at) const {
    const loop_port<Body>& plain = *this;
    using value = decltype(Formula::evaluate(plain, at));
    void* const place = &hoisted_[at.inputs];
    if (this->index <= last_fresh_) new (place) value(Formula::evaluate(plain, at));
    return *std::launder(static_cast<const value*>(place));
  }

 private:
  using widest_value = std::array<lane<double, typename loop_port<Body>::family>, 2>;

  std::size_t last_fresh_;
  mutable std::array<widest_value, Body::uses.inputs> hoisted_;
};

template <class Body>
using port_for = std::conditional_t<invariant_inputs_of<Body> != 0, hoisting_port<Body>, loop_port<Body>>;

template <class Body>
VKX_FLATTEN void cpu_loop(const loop_arguments& arguments) {
  port_for<Body> port(arguments);
  const auto count = static_cast<std::size_t>(arguments.count);
  for (std::int64_t rows = arguments.rows;; port.next_row(arguments.row_steps)) {
    do {  // with a test first, g++ merges the two loops, and leaves the scalars' broadcasts inside
      port.read_ahead();
      Body::run(port);
    } while (port.advance(count));
    if (--rows == 0) return;
  }
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
