// What a chain's type knows about its inputs: whether they need the graph, and whether gradients flow into
// them.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "vkx/core/dtype.hpp"

namespace vkx::detail {

enum class origin : std::uint8_t {
  tensor,  ///< In memory. A chain of just these runs without a graph.
  graph,   ///< Perhaps the result of a node.
  lazy,    ///< The same; and it may be differentiated, to any order.
};

/// An `Owner` says that the value depends on an argument of that function, whose first derivative is being
/// taken. `Argument` is its number, if the value is that argument itself.
template <class T, origin From, class Owner = void, int Argument = -1>
struct input {
  using value_type = T;
  using owner = Owner;
  static constexpr origin from = From;
  static constexpr int argument = Argument;
  static constexpr bool moves = From == origin::lazy || !std::is_void_v<Owner>;
};

struct several_owners;

template <class Owner>
struct owned_by {
  using type = Owner;

  template <class Other>
  auto operator+(owned_by<Other> /*other*/) const
      -> owned_by<std::conditional_t<std::is_void_v<Owner> || std::same_as<Owner, Other>, Other,
                                     std::conditional_t<std::is_void_v<Other>, Owner, several_owners>>>;
};

template <class... Inputs>
struct input_list {
  using owner = typename decltype((owned_by<void>{} + ... + owned_by<typename Inputs::owner>{}))::type;
  static constexpr origin from = std::max({origin::tensor, Inputs::from...});
  static constexpr bool moves = (Inputs::moves || ...);

  /// The same inputs as constants.
  using stopped = input_list<input<typename Inputs::value_type, std::min(Inputs::from, origin::graph)>...>;

  /// The same after a view, whose results are at least of that origin.
  template <origin Least>
  using viewed = input_list<
      input<typename Inputs::value_type, std::max(Inputs::from, Least), typename Inputs::owner>...>;

  /// The result of a node that has these inputs. Gradients do not flow through integers and bools.
  template <class T>
  using result = std::conditional_t<(kind_of<T> >= kind::floating),
                                    input<T, std::max(from, origin::graph), owner>, input<T, origin::graph>>;

  template <class... Others>
  input_list<Inputs..., Others...> operator+(input_list<Others...> /*others*/) const;
};

template <class... Lists>
using joined_inputs = decltype((input_list<>{} + ... + Lists{}));

}  // namespace vkx::detail
