// Loop fission. A formula's CPU loop is cut into segments: short loops that take turns on a few vectors, and
// pass values on through the stack. That has two uses. A processor overlaps the turns of a short loop, but
// not of a long run of ops that wait for each other. And a part that is named twice is computed once: a type
// cannot tell `tanh(x) * tanh(x)` from `tanh(x) * tanh(y)`, but a segment can be skipped if its arguments
// turn out to be those of an earlier one.
#pragma once

#include <algorithm>
#include <array>
#include <new>

#include "vkx/chain/formula.hpp"
#include "vkx/cpu/loop.hpp"

namespace vkx::detail {

/// An op or a `map`, and not a leaf.
template <class Formula>
concept inner_formula = requires { typename Formula::operands; };

template <class Part, class Whole>
consteval int occurrences() {
  if constexpr (Whole::uses.ops <= Part::uses.ops) {
    return std::same_as<Part, Whole> ? 1 : 0;
  } else {
    return []<class... Operands>(type_list<Operands...>) {
      return (occurrences<Part, Operands>() + ...);
    }(typename Whole::operands{});
  }
}

/// A segment may end wherever the latency passes a multiple of this. Less is not worth a store and a load.
inline constexpr int segment_latency = 8;

template <class Part>
concept may_end_segment = Part::uses.latency / segment_latency > Part::operand_latency / segment_latency &&
                          !Part::uses.is_all_folded();

template <class Part, class Body>
concept repeated_in = 2 * Part::uses.ops <= Body::uses.ops && occurrences<Part, Body>() > 1;

template <class Part, class Body>
concept segment_of =
    may_end_segment<Part> &&
    (Body::uses.latency - Part::uses.latency >= 2 * segment_latency || repeated_in<Part, Body>);

template <class Part, class Body>
consteval std::size_t segment_count() {
  if constexpr (Part::uses.latency < segment_latency || !inner_formula<Part>) {
    return 0;
  } else {
    return []<class... Operands>(type_list<Operands...>) {
      return ((segment_of<Part, Body> ? 1 : 0) + ... + segment_count<Operands, Body>());
    }(typename Part::operands{});
  }
}

/// Whether two formulas that take as much as `uses`, from `a` and from `b` on, are given the same.
VKX_OUTLINE bool have_same_arguments(const loop_arguments& given, const slots& uses, const slots& a,
                                     const slots& b) {
  const auto row_step = [&](std::size_t input) {
    return given.row_steps[given.inputs + input - static_cast<const std::byte* const*>(given.outputs)];
  };
  bool same = true;
  for (std::size_t i = 0; i < uses.inputs; ++i) {
    same = same && given.inputs[a.inputs + i] == given.inputs[b.inputs + i] &&
           (given.rows == 1 || row_step(a.inputs + i) == row_step(b.inputs + i));
  }
  for (std::size_t i = 0; i < uses.scalars; ++i)
    same = same && given.scalars[a.scalars + i].words == given.scalars[b.scalars + i].words;
  for (std::size_t i = 0; i < uses.functions; ++i)
    same = same && given.functions[a.functions + i] == given.functions[b.functions + i];
  return same;
}

inline namespace VKX_ISA {

template <class Body>
class fission_port : public unsplit_port<Body> {
 public:
  using family = typename loop_port<Body>::family;
  static constexpr std::size_t longest_turn = vectors_per_partial * family::width;
  template <class Part>
  static constexpr bool has_segment = segment_of<Part, Body>;

  struct room : unsplit_port<Body>::room {
    using widest_value = std::array<lane<float, family>, std::max(Body::uses.widest_bytes / 4, 1)>;
    alignas(cache_line)
        std::array<std::array<widest_value, vectors_per_partial>, segment_count<Body, Body>()> tiles;
  };

  VKX_INLINE fission_port(const loop_arguments& arguments, room& memory)
      : unsplit_port<Body>(arguments, memory) {
    std::array<listed_segment, segments> listed;
    std::size_t count = 0;
    for_each_segment<Body>({}, [&]<class Part>(std::type_identity<Part>, slots at) VKX_INLINE_LAMBDA {
      std::size_t first = count;
      if constexpr (repeated_in<Part, Body>) {
        for (first = 0; first < count; ++first) {
          if (listed[first].type == &tag<Part> &&
              have_same_arguments(arguments, Part::uses, listed[first].at, at))
            break;
        }
      }
      is_repeat_[number<Part>(at)] = first < count;
      tile_of_[number<Part>(at)] = memory.tiles[first].data();
      listed[count++] = {&tag<Part>, at};
    });
  }

  /// Runs the segments from here to `end`, which is at most `longest_turn` on.
  VKX_INLINE void run_segments(std::size_t end) {
    const std::size_t start = this->index;
    bool is_first = true;
    for_each_segment<Body>({}, [&]<class Part>(std::type_identity<Part>, slots at) VKX_INLINE_LAMBDA {
      if (repeated_in<Part, Body> && is_repeat_[number<Part>(at)]) return;
      do {
        if (is_first) unsplit_port<Body>::read_ahead();
        new (place<Part>(at)) value<Part>(Part::template evaluate<true>(*this, at));
      } while (this->advance(end));
      this->index = start;
      is_first = false;
    });
  }

  /// The first segment does this, as the last may be too brief for memory to keep up.
  VKX_INLINE void read_ahead() const {}

  template <class Part>
  VKX_INLINE auto segment_value(slots at) const {
    return *std::launder(place<Part>(at));
  }

 private:
  static constexpr std::size_t segments = segment_count<Body, Body>();
  template <class Part>
  using value = lane_value<typename Part::value_type, family>;

  struct listed_segment {
    const void* type;
    slots at;
  };
  template <class Part>
  static inline char tag = 0;

  /// Operands come before what uses them.
  template <class Part>
  VKX_INLINE static void for_each_segment(slots at, const auto& visit) {
    if constexpr (segment_count<Part, Body>() > 0) {
      [&]<class... Operands>(type_list<Operands...>) VKX_INLINE_LAMBDA {
        slots next = at + Part::before_operands;
        ((for_each_segment<Operands>(next, visit), next = next + Operands::uses), ...);
      }(typename Part::operands{});
      if constexpr (has_segment<Part>) visit(std::type_identity<Part>{}, at);
    }
  }

  /// Its place among the ops, where it comes either before its operands or after them.
  template <class Part>
  VKX_INLINE static std::size_t number(slots at) {
    return at.ops + (Part::before_operands.ops > 0 ? 0 : Part::uses.ops - 1);
  }

  template <class Part>
  VKX_INLINE value<Part>* place(slots at) const {
    return static_cast<value<Part>*>(tile_of_[number<Part>(at)]) +
           this->index / family::width % vectors_per_partial;
  }

  std::array<bool, Body::uses.ops> is_repeat_;
  std::array<void*, Body::uses.ops> tile_of_;
};

template <class Body>
using port_for =
    std::conditional_t<(segment_count<Body, Body>() > 0), fission_port<Body>, unsplit_port<Body>>;

}  // namespace VKX_ISA
}  // namespace vkx::detail
