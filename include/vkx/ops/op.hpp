// What an op definition holds, and how a call reaches whichever kind of operand it was given.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "vkx/math/complex_lanes.hpp"
#include "vkx/ops/promotion.hpp"

namespace vkx {

/// The base of everything that ops accept. It is here so that argument-dependent lookup finds them.
struct operand_base {};

namespace detail {

/// For a `static_assert` that fails once its template is used.
template <class... T>
inline constexpr bool never = false;

/// The kinds of element that an op takes, as a set.
namespace takes {
constexpr unsigned only(kind one) { return 1U << static_cast<unsigned>(one); }
inline constexpr unsigned booleans = only(kind::boolean);
inline constexpr unsigned integers = only(kind::integer);
inline constexpr unsigned floats = only(kind::floating);
inline constexpr unsigned complexes = only(kind::complex);
inline constexpr unsigned ordered = booleans | integers | floats;
inline constexpr unsigned numbers = integers | floats | complexes;
inline constexpr unsigned all = booleans | numbers;
}  // namespace takes

/// The defaults of an op, which adds its `name`, a `formula` over lanes and, if it takes floats, `slopes`.
template <unsigned Kinds>
struct basic_op {
  static constexpr unsigned kinds = Kinds;
  /// How many leading operands are truth values that take no part in promotion.
  static constexpr std::size_t conditions = 0;
  /// Whether `formula` takes bools as masks. Otherwise it sees them as the integers 0 and 1.
  static constexpr bool takes_masks = false;
  /// Whether a first operand of 0 gives 0.
  static constexpr bool keeps_zero = false;
  /// Whether a second operand of 0 does.
  static constexpr bool keeps_second_zero = false;
  /// Whether two operands of 0 do.
  static constexpr bool keeps_joint_zero = false;
  /// Roughly how long its result takes to come, in additions. It decides only how the CPU's loop is cut.
  static constexpr int latency = 1;
  /// Whether no slope depends on the operands that have a bit in `moving`.
  static constexpr bool is_linear(unsigned /*moving*/) { return false; }

  static constexpr dtype operand_dtype(dtype common) { return common; }
  static constexpr dtype result_dtype(dtype operand) { return operand; }
};

/// The narrowest float that the values of an integer type call for; other types stay.
constexpr dtype floating_dtype(dtype type) {
  if (facts(type).kind >= kind::floating) return type;
  return facts(type).bytes <= 2 ? dtype::float32 : dtype::float64;
}

/// An op that turns integers into floats first.
template <unsigned Kinds>
struct floating_op : basic_op<Kinds> {
  static constexpr int latency = 16;
  static constexpr dtype operand_dtype(dtype common) { return floating_dtype(common); }
};

/// An op that turns bools into int8 first, as NumPy's divisions and shifts do.
template <unsigned Kinds>
struct counting_op : basic_op<Kinds> {
  static constexpr dtype operand_dtype(dtype common) {
    return common == dtype::boolean ? dtype::int8 : common;
  }
};

template <unsigned Kinds>
struct predicate_op : basic_op<Kinds> {
  static constexpr dtype result_dtype(dtype /*operand*/) { return dtype::boolean; }
};

struct named_slopes {
  int slopes;
};

template <class Op>
struct slopes_probe : Op, named_slopes {};

/// The probe's name is ambiguous just if the op has a member of that name too.
template <class Op>
concept has_slopes = !requires { &slopes_probe<Op>::slopes; };

/// An expression, a sparse expression or a value inside `map`. Its `algebra` says how to apply an op to it.
template <class A>
concept operand = std::derived_from<std::remove_cvref_t<A>, operand_base>;

template <class... A>
concept operands = ((operand<A> || scalar<A>)&&...) && (operand<A> || ...);

template <class A>
constexpr operand_type operand_type_of() {
  if constexpr (scalar<A>) {
    return {scalar_dtype<std::remove_cvref_t<A>>, true};
  } else {
    return {dtype_of<typename std::remove_cvref_t<A>::value_type>, false};
  }
}

/// The types with which `Op` runs on operands of these types.
template <class Op, operand_type... Given>
struct signature {
  static constexpr std::array<operand_type, sizeof...(Given)> given{Given...};
  static constexpr auto common = common_dtype(given.data() + Op::conditions, given.data() + given.size());
  static constexpr bool is_accepted = !common || (Op::kinds & takes::only(facts(*common).kind)) != 0;
  static constexpr dtype promoted = Op::operand_dtype(common.value_or(dtype::int64));

  template <std::size_t I>
  using operand = type_of<(I < Op::conditions ? dtype::boolean : promoted)>;
  using result = type_of<Op::result_dtype(promoted)>;
};

template <class Op, class... A>
using signature_of = signature<Op, operand_type_of<A>()...>;

/// Stands in for a scalar's algebra, and gives way to any other.
struct no_algebra {
  static constexpr int priority = -1;
};

template <class... A>
struct leading_algebra {
  using type = no_algebra;
};
template <scalar First, class... Rest>
struct leading_algebra<First, Rest...> : leading_algebra<Rest...> {};
template <operand First, class... Rest>
struct leading_algebra<First, Rest...> {
  using own = typename std::remove_cvref_t<First>::algebra;
  using other = typename leading_algebra<Rest...>::type;
  using type = std::conditional_t<(own::priority >= other::priority), own, other>;
};

/// Gives a scalar the type `T`; passes other operands on.
template <class Algebra, class T, class A>
VKX_INLINE decltype(auto) strengthen(const char* operation, A&& argument) {
  if constexpr (scalar<A>) {
    if constexpr (std::same_as<T, bool>) {
      return Algebra::template lift<T>(argument != std::remove_cvref_t<A>{});
    } else {
      return Algebra::template lift<T>(scalar_as<T>(operation, argument));
    }
  } else {
    return std::forward<A>(argument);
  }
}

template <class Op, std::size_t... I, class... A>
VKX_INLINE auto apply_indexed(std::index_sequence<I...> /*positions*/, A&&... arguments) {
  using types = signature_of<Op, A...>;
  using algebra = typename leading_algebra<A...>::type;
  static_assert(types::common.has_value(),
                "no type holds both uint64 and a signed integer: cast one of them");
  static_assert((algebra::template admits<std::remove_cvref_t<A>> && ...),
                "a tensor cannot be used inside map's lambda: pass it to map as an operand");
  return algebra::template apply<Op>(
      strengthen<algebra, typename types::template operand<I>>(Op::name, std::forward<A>(arguments))...);
}

template <class Op, class... A>
VKX_INLINE auto apply_op(A&&... arguments) {
  return apply_indexed<Op>(std::index_sequence_for<A...>{}, std::forward<A>(arguments)...);
}

}  // namespace detail
}  // namespace vkx

// The operators that have a form like +=.
#define VKX_EACH_COMPOUND_OPERATOR(X) X(+) X(-) X(*) X(/) X(%) X(&) X(|) X(^) X(<<) X(>>)

// The public spelling of an op. Only a macro can put the op's name into the message.
#define VKX_APPLY_CHECKED(spelling, op, ...)                                                        \
  using types = detail::signature_of<detail::op, __VA_ARGS__>;                                      \
  static_assert(types::is_accepted, "vkx::" #spelling " does not take this element type: cast it"); \
  if constexpr (types::is_accepted) return detail::apply_op<detail::op>

#define VKX_UNARY(spelling, op)                             \
  template <detail::operand A>                              \
  VKX_INLINE auto spelling(A&& x) {                         \
    VKX_APPLY_CHECKED(spelling, op, A)(std::forward<A>(x)); \
  }

#define VKX_BINARY(spelling, op)                                                   \
  template <class A, class B>                                                      \
    requires detail::operands<A, B>                                                \
  VKX_INLINE auto spelling(A&& a, B&& b) {                                         \
    VKX_APPLY_CHECKED(spelling, op, A, B)(std::forward<A>(a), std::forward<B>(b)); \
  }

#define VKX_TERNARY(spelling, op)                                                                         \
  template <class A, class B, class C>                                                                    \
    requires detail::operands<A, B, C>                                                                    \
  VKX_INLINE auto spelling(A&& a, B&& b, C&& c) {                                                         \
    VKX_APPLY_CHECKED(spelling, op, A, B, C)(std::forward<A>(a), std::forward<B>(b), std::forward<C>(c)); \
  }
