// The first derivative of a chain: one node, whose kernel gives the gradients of all the inputs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "vkx/chain/inputs.hpp"
#include "vkx/chain/kernels.hpp"
#include "vkx/chain/tape.hpp"
#include "vkx/graph/elementwise.hpp"

namespace vkx::detail {

struct sweep_code {
  const kernel* code;
  array_ref<const sweep_input> inputs;
  std::uint64_t unread;  ///< A bit for each reduction among the inputs that need not run.
};

/// Sends the gradients to the chain's inputs.
shared_node add_sweep(backward_step& turn, const sweep_code& sweep, const domain& space,
                      const kernel_arguments& chain, const kernel_arguments& upstream);

/// The same number in every element, of the type that `code` is for.
graph_value constant_value(const gradient_code& code, const domain& space,
                           const scalar_argument& number = {});

template <class Inputs>
struct plan_sweep;

/// All the uses of one argument share a gradient.
template <class... Inputs>
struct plan_sweep<input_list<Inputs...>> {
  static constexpr std::array<sweep_input, sizeof...(Inputs)> planned = [] {
    std::array<sweep_input, sizeof...(Inputs)> each{
        sweep_input{compute_dtype(dtype_of<typename Inputs::value_type>), Inputs::moves ? 0 : -1}...};
    constexpr std::array<int, sizeof...(Inputs)> arguments{Inputs::argument...};
    int count = 0;
    for (std::size_t i = 0; i < each.size(); ++i) {
      std::size_t first = 0;
      while (first < i && (arguments[i] < 0 || arguments[first] != arguments[i])) ++first;
      if (each[i].gradient >= 0) each[i].gradient = first < i ? each[first].gradient : count++;
    }
    return each;
  }();

  template <std::size_t... I>
  static sweep_inputs<planned[I]...> listed(std::index_sequence<I...> positions);

  using type = decltype(listed(std::index_sequence_for<Inputs...>{}));
};

template <class Inputs>
using sweep_inputs_for = typename plan_sweep<Inputs>::type;

/// The gradient of a mean, for one, needs no forward pass.
template <class Formula, class Inputs, class Upstream, bool KeepsValue>
inline constexpr sweep_code sweep_for{
    &kernel_for<sweep_body<Formula, Inputs, Upstream, KeepsValue>>, Inputs::each,
    !KeepsValue && tape<Formula, Inputs, 0, trace_family>::is_linear ? Formula::uses.folded_inputs : 0};

template <class Formula, class Inputs>
void sweep_rule(backward_step& turn) {
  using upstream = input_formula<compute_t<typename Formula::value_type>>;
  add_sweep(turn, sweep_for<Formula, Inputs, upstream, false>, turn.source->space, arguments_of(*turn.source),
            {{&turn.gradient, 1}});
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/chain/sweep.ipp")
