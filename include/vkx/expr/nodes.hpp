// The nodes of an elementwise expression: tensors, scalars and ops.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <utility>

#include "vkx/expr/expression.hpp"

namespace vkx::detail {

inline std::uint32_t new_scalar_identity() {
  static thread_local std::uint32_t last = 0;
  return ++last;
}

/// What the nodes that are one input of a kernel have in common.
template <class T>
struct input_members {
  using formula = input_formula<T>;

  shared_view elements;

  explicit input_members(shared_view given) : elements(std::move(given)) {}

  const domain* space() const { return elements.get(); }
  void bind(auto& next) const { *next.inputs++ = elements.get(); }
};

// Every expression has one of these leaves. So whatever evaluates it, a tensor's constructor for one, has a
// symbol for each instruction set, and the linker cannot give one file the kernel of another.
inline namespace VKX_ISA {

template <class T>
struct leaf_node : expression_members<leaf_node<T>, T>, input_members<T> {
  using input_members<T>::input_members;
};

/// An operand without storage, each of whose elements is its own offset in `elements`.
struct position_node : expression_base, input_members<position> {
  using value_type = position;

  explicit position_node(const domain& space)
      : input_members(share(dense_view(space, dtype::position, nullptr))) {}
};

template <class T>
struct scalar_node {
  using value_type = T;
  using formula = scalar_formula<T>;
  static constexpr bool is_differentiated = false;

  compute_t<T> value;
  std::uint32_t identity = new_scalar_identity();

  static const domain* space() { return nullptr; }

  void bind(auto& next) const {
    const std::conditional_t<std::same_as<T, bool>, std::uint32_t, compute_t<T>> whole_words = value;
    *next.scalars = {{}, sizeof whole_words / 4, identity};
    std::memcpy(next.scalars++->words.data(), &whole_words, sizeof whole_words);
  }
};

}  // namespace VKX_ISA

/// The domain that several operands broadcast to. It is nearly always one of theirs, and then only points
/// there: domains live on the heap, and the operands keep them alive.
class joint_domain {
 public:
  template <class... Domains>
  explicit joint_domain(const char* operation, const Domains*... operands) {
    (add(operation, operands), ...);
  }

  const domain* get() const { return joint_; }

 private:
  void add(const char* operation, const domain* next) {
    if (joint_ == nullptr) {
      joint_ = next;
    } else if (next != nullptr) {
      match(operation, *next);
    }
  }

  void match(const char* operation, const domain& next);
  void widen(const char* operation, const domain& next);

  const domain* joint_ = nullptr;
  shared_view own_;
};

/// A node's operands. std::tuple would do, but compiles several times slower when nested.
template <std::size_t I, class Node>
struct child {
  Node node;
};

template <class Positions, class... Nodes>
struct indexed_children;

template <std::size_t... I, class... Nodes>
struct indexed_children<std::index_sequence<I...>, Nodes...> : child<I, Nodes>... {
  joint_domain joint;

  template <class... Given>
  explicit indexed_children(const char* operation, Given&&... given)
      : child<I, Nodes>{as_node(std::forward<Given>(given))}...,
        joint(operation, this->child<I, Nodes>::node.space()...) {}

  void bind(auto& next) const { (this->child<I, Nodes>::node.bind(next), ...); }
  void for_each(const auto& visit) const { (visit(this->child<I, Nodes>::node), ...); }
};

template <class... Nodes>
using children = indexed_children<std::index_sequence_for<Nodes...>, Nodes...>;

/// Gradients do not flow through integers and bools.
template <class T, class... Operands>
inline constexpr bool passes_gradient =
    kind_of<T> >= kind::floating && std::max({Operands::is_differentiated...});

template <class Op, class... Operands>
struct op_node : expression_members<op_node<Op, Operands...>,
                                    typename op_formula<Op, typename Operands::formula...>::value_type> {
  using formula = op_formula<Op, typename Operands::formula...>;
  static constexpr bool is_differentiated = passes_gradient<typename formula::value_type, Operands...>;

  children<Operands...> operands;

  template <class... Given>
  explicit op_node(std::in_place_t /*tag*/, Given&&... given)
      : operands(Op::name, std::forward<Given>(given)...) {}

  const domain* space() const { return operands.joint.get(); }
  void bind(auto& next) const { operands.bind(next); }
};

/// The same values, held constant for the purpose of gradients.
template <class Operand>
struct detached_node : expression_members<detached_node<Operand>, typename Operand::value_type> {
  using formula = typename Operand::formula;

  Operand operand;

  explicit detached_node(Operand given) : operand(std::move(given)) {}

  const domain* space() const { return operand.space(); }
  void bind(auto& next) const { operand.bind(next); }
};

template <expression E>
auto detached(const E& source) {
  if constexpr (E::is_differentiated) {
    return detached_node<E>(source);
  } else {
    return as_node(source);
  }
}

/// On expressions, an op builds a node.
struct expression_algebra {
  static constexpr int priority = 0;

  template <class A>
  static constexpr bool admits = true;

  template <class T>
  static scalar_node<T> lift(const compute_t<T>& value) {
    return {value};
  }

  template <class Op, class... A>
  static auto apply(A&&... operands) {
    return op_node<Op, node_t<A>...>(std::in_place, std::forward<A>(operands)...);
  }
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/expr/nodes.ipp")
