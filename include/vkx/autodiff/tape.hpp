// The reverse sweep through an elementwise chain, as a kernel body. A tape is built in registers on the
// way forward and consumed on the way back, so nothing is stored and nothing is computed twice.
//
// The chain ends at constants and at cuts: variables, views, reductions and the like. The kernel's
// outputs are the gradients at the cuts.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "vkx/autodiff/dual.hpp"
#include "vkx/expr/map.hpp"

namespace vkx::detail {

inline namespace VKX_ISA {

/// Argument `Index` of a function of type `Owner` that is being differentiated.
template <class T, int Index, class Owner>
struct variable_node : expression_members<variable_node<T, Index, Owner>, T>, input_members<T> {
  using input_members<T>::input_members;
  static constexpr bool is_differentiated = true;
  static constexpr int index = Index;
};

}  // namespace VKX_ISA

template <class Node>
concept chain_node = Node::is_differentiated && requires(Node node) { node.operands.joint; };

/// The cuts of a chain, from left to right.
template <class... Nodes>
struct cut_list {
  static constexpr std::size_t count = sizeof...(Nodes);

  /// For each cut, the first that is the same variable: it gathers the gradients of all of them.
  static constexpr std::array<std::size_t, count> gatherer = [] {
    const auto variable = []<class Node>(Node* /*cut*/) {
      if constexpr (requires { Node::index; }) return Node::index;
      return -1;
    };
    const std::array<int, count> variables{variable(static_cast<Nodes*>(nullptr))...};
    std::array<std::size_t, count> first{};
    for (std::size_t cut = 0; cut < count; ++cut) {
      while (first[cut] < cut && (variables[cut] < 0 || variables[first[cut]] != variables[cut]))
        ++first[cut];
    }
    return first;
  }();

  static constexpr std::size_t gatherers = [] {
    std::size_t found = 0;
    for (std::size_t cut = 0; cut < count; ++cut) found += gatherer[cut] == cut ? 1U : 0U;
    return found;
  }();

  template <class Family>
  using gradients = std::tuple<lane_value<compute_t<typename Nodes::value_type>, Family>...>;

  template <class Family>
  VKX_INLINE static gradients<Family> zeros() {
    return {lane_value<compute_t<typename Nodes::value_type>, Family>(
        slope::zeros<lanes_of<typename Nodes::value_type, Family>>())...};
  }

  template <class... Others>
  friend cut_list<Nodes..., Others...> operator+(cut_list /*left*/, cut_list<Others...> /*right*/) {
    return {};
  }
};

template <class Node>
struct find_cuts {
  using type = std::conditional_t<Node::is_differentiated, cut_list<Node>, cut_list<>>;
};
template <template <class, class...> class Chain, class Function, class... Operands>
  requires chain_node<Chain<Function, Operands...>>
struct find_cuts<Chain<Function, Operands...>> {
  using type = decltype((cut_list<>{} + ... + typename find_cuts<Operands>::type{}));
};

template <class Node>
using cuts_of = typename find_cuts<Node>::type;

/// Where the gradient of the cut with the number `Cut` goes.
template <class Cuts, class Family>
struct gradient_sink {
  typename Cuts::template gradients<Family> totals = Cuts::template zeros<Family>();

  template <std::size_t Cut, class V>
  VKX_INLINE void add(const V& gradient) {
    auto& total = std::get<Cuts::gatherer[Cut]>(totals).lanes;
    total = total + gradient;
  }
};

/// Of a constant or a cut. `FirstCut` numbers the first cut under a node.
template <class Node, class Family>
struct tape {
  lane_value<typename Node::value_type, Family> value;

  VKX_INLINE tape(const auto& port, slots at) : value(Node::formula::evaluate(port, at)) {}

  template <std::size_t FirstCut>
  VKX_INLINE void backward(const auto& gradient, auto& sink) const {
    sink.template add<FirstCut>(gradient);
  }
};

/// The tapes of a node's operands, each built in place.
template <class Family, class Positions, class... Operands>
struct operand_tapes;

template <class Family, std::size_t... I, class... Operands>
struct operand_tapes<Family, std::index_sequence<I...>, Operands...> : child<I, tape<Operands, Family>>... {
  VKX_INLINE operand_tapes(const auto& port, slots at)
      : child<I, tape<Operands, Family>>{{port, at + slots_before<I, typename Operands::formula...>}}... {}

  VKX_INLINE auto with_values(const auto& use) const {
    return use(this->child<I, tape<Operands, Family>>::node.value...);
  }

  /// Sends `gradient_of(index)` into each operand that is differentiated, unless that is a flat slope.
  template <std::size_t FirstCut>
  VKX_INLINE void backward(const auto& gradient_of, auto& sink) const {
    (backward_into<I, Operands, FirstCut + cuts_before(I)>(gradient_of, sink), ...);
  }

 private:
  static constexpr std::size_t cuts_before(std::size_t operand) {
    return ((I < operand ? cuts_of<Operands>::count : 0) + ...);
  }

  template <std::size_t Index, class Operand, std::size_t FirstCut>
  VKX_INLINE void backward_into(const auto& gradient_of, auto& sink) const {
    if constexpr (Operand::is_differentiated) {
      const auto gradient = gradient_of(std::integral_constant<std::size_t, Index>{});
      if constexpr (!flat<decltype(gradient)>) {
        this->child<Index, tape<Operand, Family>>::node.template backward<FirstCut>(
            in_lanes_of<typename Operand::value_type>(gradient), sink);
      }
    }
  }
};

template <class Op, class... Operands, class Family>
  requires chain_node<op_node<Op, Operands...>>
struct tape<op_node<Op, Operands...>, Family> {
  operand_tapes<Family, std::index_sequence_for<Operands...>, Operands...> operands;
  lane_value<typename op_node<Op, Operands...>::value_type, Family> value;

  VKX_INLINE tape(const auto& port, slots at)
      : operands(port, at), value(operands.with_values([](const auto&... x) VKX_INLINE_LAMBDA {
          return lane_algebra<Family>::template apply<Op>(x...);
        })) {}

  template <std::size_t FirstCut>
  VKX_INLINE void backward(const auto& gradient, auto& sink) const {
    auto slopes =
        operands.with_values([&](const auto&... x) VKX_INLINE_LAMBDA { return slopes_of<Op>(value, x...); });
    const auto gradient_of = [&](auto index) VKX_INLINE_LAMBDA {
      const auto& own = slope::of_operand<index()>(slopes);
      if constexpr (flat<decltype(own)>) {
        return own;
      } else {
        return slope::pull(own, gradient);
      }
    };
    operands.template backward<FirstCut>(gradient_of, sink);
  }
};

template <class Function, class... Operands, class Family>
  requires chain_node<map_node<Function, Operands...>>
struct tape<map_node<Function, Operands...>, Family> {
  using formula = typename map_node<Function, Operands...>::formula;
  using T = typename formula::value_type;

  /// A differentiated operand moves in one real direction, or in two if it is complex.
  static constexpr std::array<std::size_t, sizeof...(Operands)> directions{
      (Operands::is_differentiated ? complex_element<typename Operands::value_type> ? 2U : 1U : 0U)...};

  static constexpr std::size_t directions_before(std::size_t operand) {
    return operand == 0 ? 0 : directions[operand - 1] + directions_before(operand - 1);
  }

  template <class U>
  using moving = dual<U, Family, directions_before(sizeof...(Operands))>;

  operand_tapes<Family, std::index_sequence_for<Operands...>, Operands...> operands;
  moving<T> result;
  lane_value<T, Family> value;

  VKX_INLINE tape(const auto& port, slots at)
      : operands(port, at + formula::own),
        result(operands.with_values([&](const auto&... x) VKX_INLINE_LAMBDA {
          return call(formula::function(port, at), std::index_sequence_for<Operands...>{}, x...);
        })),
        value(result.lanes) {}

  template <std::size_t FirstCut>
  VKX_INLINE void backward(const auto& gradient, auto& sink) const {
    const auto gradient_of = [&](auto index) VKX_INLINE_LAMBDA {
      constexpr std::size_t first = directions_before(index());
      const auto along_real = slope::dot(result.rates[first], gradient);
      if constexpr (directions[index()] == 1) {
        return along_real;
      } else {
        return math::complex<lane<real_t<compute_t<T>>, Family>>{
            along_real, slope::dot(result.rates[first + 1], gradient)};
      }
    };
    operands.template backward<FirstCut>(gradient_of, sink);
  }

 private:
  template <std::size_t I, class U>
  VKX_INLINE static moving<U> seeded(const lane_value<U, Family>& x) {
    moving<U> seed(x);
    if constexpr (directions[I] == 1) seed.rates[directions_before(I)] = 1;
    if constexpr (directions[I] == 2) {
      seed.rates[directions_before(I)].re = 1;
      seed.rates[directions_before(I) + 1].im = 1;
    }
    return seed;
  }

  template <std::size_t... I>
  VKX_INLINE static auto call(const Function& function, std::index_sequence<I...> /*positions*/,
                              const auto&... x) {
    return function(seeded<I>(x)...);
  }
};

/// Stores the chain's value if `KeepsValue`, and then the gradient at each cut that gathers.
template <class Root, class Upstream, bool KeepsValue>
struct sweep_body {
  using cuts = cuts_of<Root>;
  static constexpr slots uses = Root::formula::uses + Upstream::uses;
  static constexpr std::size_t output_count = cuts::gatherers + (KeepsValue ? 1 : 0);

  template <class Port>
  VKX_INLINE static void run(const Port& port) {
    using family = typename Port::family;
    tape<Root, family> forward(port, {});
    gradient_sink<cuts, family> sink;
    forward.template backward<0>(Upstream::evaluate(port, Root::formula::uses).lanes, sink);

    std::size_t output = 0;
    if constexpr (KeepsValue) store_element<typename Root::value_type>(port, output++, forward.value.lanes);
    const auto store = [&]<class T>(const lane_value<T, family>& total)
                           VKX_INLINE_LAMBDA { store_element<T>(port, output++, total.lanes); };
    [&]<std::size_t... Cut>(std::index_sequence<Cut...>) VKX_INLINE_LAMBDA {
      ((cuts::gatherer[Cut] == Cut ? store(std::get<Cut>(sink.totals)) : void()), ...);
    }(std::make_index_sequence<cuts::count>{});
  }
};

}  // namespace vkx::detail
