// Ops on sparse operands. Which ones are allowed follows from what each op says about zeros.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "vkx/ops/logic.hpp"
#include "vkx/sparse/tensor.hpp"

namespace vkx::detail {

template <class A>
inline constexpr bool is_scalar_chain = false;
template <class T>
inline constexpr bool is_scalar_chain<scalar_chain<T>> = true;

template <sparse S, expression Values>
auto on_pattern(const shared_pattern& places, Values values) {
  return sparse_expression<format_of<S>, Values>(places, std::move(values));
}

/// A dense expression's elements at the places of a pattern.
template <expression E>
auto at_pattern(const char* operation, const E& dense, const shared_pattern& places) {
  const shape& extents = places->places.extents;
  if (!broadcasts_to(dense.shape(), extents) || dense.rank() > rank_of(extents)) {
    fail<shape_error>(operation, "the dense shape ", dense.shape(),
                      " does not broadcast to the sparse shape ", extents);
  }
  require_same_device(operation, dense.device(), places->home);
  return chain_at_places(as_chain(dense), places->indices());
}

/// The stored values with those entries, and 0 where the entry is -1. No list stands for all, in order.
template <expression Values>
auto aligned(const Values& values, index_list* entries) {
  tensor<bool> is_stored = ones<bool>({}, values.device());
  graph_value places;
  if (entries != nullptr) {
    is_stored = generate<bool>("align", {entries->size()}, values.device(),
                               [&](std::int64_t i) { return entries->begin()[i] >= 0; });
    std::replace(entries->begin(), entries->end(), -1, 0);
    places = uploaded_entries(*entries, values.device());
  }
  using T = value_type_t<Values>;
  const graph_value moved = forget(vkx::where(is_stored, chain_at_places(as_chain(values), places), T{}));
  // Stored, or each sum of patterns would multiply the look-ups in one shader.
  return result_chain<T, Values>(entries != nullptr ? in_storage(moved) : moved);
}

inline void require_same_shape(const char* operation, const shape& a, const shape& b) {
  if (a != b) fail<shape_error>(operation, "the sparse shapes ", a, " and ", b, " differ");
}

inline bool same_places(const shared_pattern& a, const shared_pattern& b) {
  return a == b || a->places.has_same_places(b->places);
}

struct sparse_algebra : expression_algebra {
  static constexpr int priority = 5;

  template <class Op, sparse S>
  static auto apply(const S& s) {
    static_assert(Op::keeps_zero,
                  "this op does not map 0 to 0, so its result is not sparse: use to_dense(s) or s.values()");
    return on_pattern<S>(pattern_of(s), expression_algebra::apply<Op>(s.values()));
  }

  template <class Op, class A, class B>
  static auto apply(const A& a, const B& b) {
    if constexpr (sparse<A> && sparse<B>) {
      return both_sparse<Op>(a, b);
    } else if constexpr (sparse<A>) {
      static_assert(
          Op::keeps_zero && (is_scalar_chain<B> || Op::keeps_second_zero),
          "this op does not map 0 to 0, so its result is not sparse: use to_dense(s) or s.values()");
      if constexpr (is_scalar_chain<B> && requires { Op::needs_positive_second; }) {
        if (!(std::real(b.number()) > 0))
          fail<value_error>(Op::name, "only a positive exponent leaves a sparse tensor sparse");
      }
      return on_pattern<A>(pattern_of(a), expression_algebra::apply<Op>(a.values(), beside<Op>(a, b)));
    } else {
      static_assert(
          Op::keeps_second_zero,
          "this op does not map 0 to 0, so its result is not sparse: use to_dense(s) or s.values()");
      return on_pattern<B>(pattern_of(b), expression_algebra::apply<Op>(beside<Op>(b, a), b.values()));
    }
  }

  template <class Op, class A, class B, class C>
  static void apply(const A& /*a*/, const B& /*b*/, const C& /*c*/) {
    static_assert(Op::keeps_zero,
                  "this op does not map 0 to 0, so its result is not sparse: use to_dense(s) or s.values()");
  }

 private:
  template <class Op, sparse S, class Other>
  static auto beside(const S& s, const Other& other) {
    if constexpr (is_scalar_chain<Other>) {
      return other;
    } else {
      return at_pattern(Op::name, other, pattern_of(s));
    }
  }

  /// On the places that both store if either zero gives zero, and otherwise on those that either stores.
  template <class Op, sparse A, sparse B>
  static auto both_sparse(const A& a, const B& b) {
    constexpr bool needs_both = Op::keeps_zero && Op::keeps_second_zero;
    static_assert(needs_both || Op::keeps_joint_zero,
                  "this op does not map 0 and 0 to 0, so its result is not sparse: use to_dense(s)");
    require_same_shape(Op::name, a.shape(), b.shape());
    require_same_device(Op::name, a.device(), b.device());
    const auto on = [&](const shared_pattern& places, index_list* in_first, index_list* in_second) {
      return on_pattern<A>(places, expression_algebra::apply<Op>(aligned(a.values(), in_first),
                                                                 aligned(b.values(), in_second)));
    };
    if (same_places(pattern_of(a), pattern_of(b))) return on(pattern_of(a), nullptr, nullptr);
    merged_coordinates both = merge(pattern_of(a)->places, pattern_of(b)->places, needs_both);
    return on(std::make_shared<const pattern>(std::move(both.places), a.device()), &both.in_first,
              &both.in_second);
  }
};

}  // namespace vkx::detail
