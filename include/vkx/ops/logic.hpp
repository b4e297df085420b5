// Comparisons, logical operators and `where`.
#pragma once

#include <utility>

#include "vkx/math/complex_lanes.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct where_op : basic_op<takes::all> {
  static constexpr auto name = "where";
  static constexpr std::size_t conditions = 1;
  static constexpr bool takes_masks = true;
  VKX_INLINE static auto formula(const auto& condition, const auto& a, const auto& b) {
    return select(condition, a, b);
  }
  VKX_INLINE static auto slopes(const auto& condition, const auto& /*a*/, const auto& /*b*/,
                                const auto& /*y*/) {
    return slope::each(slope::zero{}, condition, !condition);
  }
};

struct logical_op : basic_op<takes::all> {
  static constexpr bool takes_masks = true;
  static constexpr dtype operand_dtype(dtype /*common*/) { return dtype::boolean; }
};

struct logical_and_op : logical_op {
  static constexpr auto name = "operator&&";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a && b; }
};

struct logical_or_op : logical_op {
  static constexpr auto name = "operator||";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a || b; }
};

struct logical_not_op : logical_op {
  static constexpr auto name = "operator!";
  VKX_INLINE static auto formula(const auto& x) { return !x; }
};

/// Runs a comparison. An integer scalar outside the other operand's range settles the answer by its sign.
template <class Op, class A, class B>
VKX_INLINE auto compare(A&& a, B&& b) {
  using T = typename signature_of<Op, A, B>::template operand<0>;
  using S = std::remove_cvref_t<std::conditional_t<scalar<A>, A, B>>;
  constexpr bool may_not_fit = [] {
    if constexpr (integer_element<T> && std::integral<S>) {
      return !fits<T>(std::numeric_limits<S>::min()) || !fits<T>(std::numeric_limits<S>::max());
    }
    return false;
  }();
  if constexpr (!may_not_fit) {
    return apply_op<Op>(std::forward<A>(a), std::forward<B>(b));
  } else if constexpr (scalar<A>) {
    return apply_op<where_op>(fits<T>(a), apply_op<Op>(static_cast<T>(a), std::forward<B>(b)),
                              Op::formula(a, S{}));
  } else {
    return apply_op<where_op>(fits<T>(b), apply_op<Op>(std::forward<A>(a), static_cast<T>(b)),
                              Op::formula(S{}, b));
  }
}

}  // namespace detail

#define VKX_COMPARISON(symbol, op, kinds)                                                                  \
  namespace detail {                                                                                       \
  struct op : predicate_op<takes::kinds> {                                                                 \
    static constexpr auto name = "operator" #symbol;                                                       \
    VKX_INLINE static auto formula(const auto& a, const auto& b) { return a symbol b; }                    \
  };                                                                                                       \
  }                                                                                                        \
  template <class A, class B>                                                                              \
    requires detail::operands<A, B>                                                                        \
  VKX_INLINE auto operator symbol(A&& a, B&& b) {                                                          \
    using types = detail::signature_of<detail::op, A, B>;                                                  \
    static_assert(types::is_accepted, "vkx::operator" #symbol " does not take complex numbers: no order"); \
    if constexpr (types::is_accepted)                                                                      \
      return detail::compare<detail::op>(std::forward<A>(a), std::forward<B>(b));                          \
  }
VKX_COMPARISON(==, equal_op, all)
VKX_COMPARISON(!=, not_equal_op, all)
VKX_COMPARISON(<, less_op, ordered)
VKX_COMPARISON(<=, less_equal_op, ordered)
VKX_COMPARISON(>, greater_op, ordered)
VKX_COMPARISON(>=, greater_equal_op, ordered)
#undef VKX_COMPARISON

VKX_BINARY(operator&&, logical_and_op)
VKX_BINARY(operator||, logical_or_op)
VKX_UNARY(operator!, logical_not_op)
VKX_TERNARY(where, where_op)

}  // namespace vkx
