// What a primitive is: a small struct of parameters, which says how to compute its results.
//
//   name            for messages
//   operator==      nodes with equal primitives, shapes and inputs are computed once
//   run(step&)      leaves the results in the step; or, for one that only rearranges its first input,
//   apply(...)      gives a view of that input, or nothing if the input must be copied first
//   role            optional: what the planner may fuse with it
//
// Nothing lists the primitives. A node points at a table that is made from its own.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "vkx/core/launch.hpp"

namespace vkx::detail {

enum class node_role : std::uint8_t {
  reads_memory,    ///< Its inputs are stored first. The default with `run`.
  takes_launches,  ///< It gets each input as a launch, and so decides where the values go.
  reduction,       ///< The same, and all that it does with its launch is to `submit` it.
  view,            ///< It is passed down to the inputs of a kernel. The default with `apply`.
  alias,           ///< Its first input, broadcast. Any other inputs only receive gradients.
  elementwise,
};

class row_fusion;

/// The elementwise launch that is the only user of a node's result, with its outputs. They may overlap any
/// input.
struct sequel {
  launch work;
  const view* value;  ///< Stands for that result among the inputs, and has no storage.

  /// Whether it may write while the primitive still reads those views.
  bool can_run_beside(array_ref<const view* const> read) const;

  /// If all that it does is to copy the result to a dense view, and it `can_run_beside`, that view.
  const view* destination(array_ref<const view* const> read) const;

  /// Runs it apart, on a result that is stored.
  void run_on(backend& executor, const view& result) const;
};

/// One node's turn in an evaluation.
struct step {
  backend& executor;
  const domain& space;                      ///< The node's.
  array_ref<const launch* const> operands;  ///< Each computes one input, once it is given an output.
  row_fusion& queue;
  bool is_followed;
  void* planner;
  const sequel* (*offer)(void* planner, dtype type);
  std::uint64_t unwanted_results;  ///< A bit for each of the first 64 that nothing reads.
  small_vector<view> results = {};

  /// One that is not may be left without storage.
  bool is_wanted(int result) const { return result >= 64 || (unwanted_results >> result & 1) == 0; }

  /// An input in memory. It may have any strides.
  view input(std::size_t i) const;
  view dense_input(std::size_t i) const;

  /// For a primitive of which only the first result is wanted, of that type. If there is a sequel, the
  /// primitive must run it, and `results` is ignored.
  const sequel* claim_sequel(dtype type) const { return offer(planner, type); }

  /// For such a primitive: has `compute` fill dense memory while it reads those views. Where the
  /// result would only be copied, that is its destination.
  void give(dtype type, array_ref<const view* const> read, const auto& compute) {
    const sequel* const next = space.size > 0 ? claim_sequel(type) : nullptr;
    const view* const destination = next != nullptr ? next->destination(read) : nullptr;
    const view result =
        results.push_back(destination != nullptr ? *destination : allocate_view(executor, space, type));
    if (space.size > 0) compute(result);
    if (next != nullptr && destination == nullptr) next->run_on(executor, result);
  }

  /// Runs a launch with new outputs, perhaps together with the next command.
  void submit(const launch& work) const;
};

/// What `apply` gets beside the input, which has the shape of the node's first.
struct view_arguments {
  const domain& space;            ///< The node's.
  array_ref<const view> indices;  ///< The other inputs, in memory.
};

template <class P>
concept view_primitive = requires(const P& own, const view& input, const view_arguments& arguments) {
  { own.apply(input, arguments) } -> std::same_as<std::optional<view>>;
};

template <class P>
concept primitive = std::equality_comparable<P> && std::convertible_to<decltype(P::name), const char*> &&
                    (view_primitive<P> || requires(const P& own, step& turn) { own.run(turn); } ||
                     P::role == node_role::alias || P::role == node_role::elementwise);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/primitive.ipp")
