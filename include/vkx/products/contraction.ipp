// Checks the shapes of a product, chooses how it runs, and differentiates it.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "vkx/graph/elementwise.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/products/contraction.hpp"
#include "vkx/products/primitive.hpp"

namespace vkx::detail {

/// Its inputs are the product, as a constant, and then the factors.
struct product_gradient_node {
  static constexpr auto name = "matmul";
  static constexpr auto role = node_role::alias;

  product how;
  product_type type;

  bool operator==(const product_gradient_node&) const = default;

  /// The first factor's comes last, so that what follows it in a model's backward pass is its sequel.
  static void rule(backward_step& turn) {
    const auto& [how, type] = primitive_of<product_gradient_node>(*turn.source);
    for (const std::size_t own : {1U, 0U}) {
      if (!turn.wants(turn.input(1 + own))) continue;
      const factor_value other{turn.input(2 - own), how.labels[1 - own], how.widen[1 - own]};
      turn.send(turn.input(1 + own), contracted(name, type, {turn.gradient, how.result},
                                                conjugated(type, other), how.labels[own]));
    }
  }
};

/// A factor over the axes of `space`, in the terms' type.
inline graph_value spread_over(const domain& space, const shape& labels, const factor_value& factor) {
  axis_map map{space.extents};
  for (int axis = 0; axis < rank_of(labels); ++axis) {
    const int own = axis_labelled(factor.labels, labels[axis]);
    own < 0 ? void(map.extents[axis] = 1) : void(map.sources.begin()[own] = {0, 1, axis});
  }
  // One that is used several times over is computed once.
  const graph_value plain = stopped(factor.value);
  const graph_value spread = strided(plain->size < space.size ? in_storage(plain) : plain, map, nullptr);
  return factor.widen == nullptr ? spread : elementwise_value(*factor.widen, *spread, {{&spread, 1}});
}

/// As the sum of a broadcast product.
inline graph_value folded_product(const product_code& code, const factor_value& a, const factor_value& b,
                                  const domain& result, shape labels) {
  shape extents = result.extents;
  shape kept = extents;
  for (int axis = 0; axis < rank_of(a.labels); ++axis) {
    if (a.labels[axis] == no_label || has_label(labels, a.labels[axis])) continue;
    labels.push_back(a.labels[axis]);
    extents.push_back(a.value->extents[axis]);
    kept.push_back(1);
  }
  const domain space = checked_domain(product::name, extents, result.device);
  const std::array factors{spread_over(space, labels, a), spread_over(space, labels, b)};
  const graph_value terms = elementwise_value(*code.sum_of_products.operand, space, {factors});
  return reshaped(reduced(code.sum_of_products, terms, kept, nullptr), result.extents);
}

/// With a vector, each element is used once, so tiles would save no reading; but the CPU has loops for a
/// large matrix that needs no widening. A small product is quickest as one launch with its sequel.
inline bool suits_fold(const product_sizes& sizes, const domain& result, bool widens) {
  constexpr std::int64_t least_terms = 1 << 14;
  if (sizes.depth == 1) return true;
  if (rank_of(result.extents) + sizes.depth_axes > max_rank || result.size == 0 ||
      sizes.depth < divide_up(least_terms, result.size))
    return false;
  const bool has_vector = sizes.rows == 1 || sizes.columns == 1;
  if (!result.device.is_cpu()) return has_vector || sizes.are_small();
  return has_vector && (widens || sizes.depth < 32 || sizes.rows * sizes.columns < 32);
}

VKX_DEFINITION graph_value contracted(const char* operation, const product_type& type, factor_value a,
                                      factor_value b, shape result) {
  require_same_device(operation, a.value->device, b.value->device);
  shape extents = result;
  std::fill(extents.begin(), extents.end(), 1);
  for (factor_value* factor : {&a, &b}) {
    for (int axis = 0; axis < rank_of(factor->labels); ++axis) {
      const std::int64_t extent = factor->value->extents[axis];
      if (extent == 1) factor->labels[axis] = no_label;
      if (const int place = axis_labelled(result, factor->labels[axis]); place >= 0) extents[place] = extent;
    }
  }
  for (int axis = 0; axis < rank_of(result); ++axis)
    result[axis] = extents[axis] == 1 ? no_label : result[axis];

  const domain space = checked_domain(operation, extents, a.value->device);
  const product how{type.code, {a.labels, b.labels}, {a.widen, b.widen}, result};
  graph_value sums = suits_fold({a.value->extents, a.labels, b.value->extents, b.labels, result}, space,
                                a.widen != nullptr || b.widen != nullptr)
                         ? folded_product(*type.code, a, b, space, result)
                         : result_of(make_node(how, space, std::array{a.value, b.value}, nullptr), 0, space,
                                     type.code->type, nullptr);
  if (type.gradients == nullptr) return sums;
  const std::array inputs{sums, a.value, b.value};
  return result_of(make_node(product_gradient_node{how, type}, space, inputs, product_gradient_node::rule), 0,
                   space, sums->type, type.gradients);
}

VKX_DEFINITION factor_value conjugated(const product_type& type, factor_value factor) {
  if (facts(type.code->type).kind == kind::complex) factor.value = type.conjugate(factor.value);
  return factor;
}

VKX_DEFINITION graph_value matrix_product(const product_type& type, factor_value a, factor_value b) {
  const shape& left = a.value->extents;
  const shape& right = b.value->extents;
  if (left.empty() || right.empty())
    fail<shape_error>("matmul", "shapes ", left, " and ", right, " must each have an axis; to scale, use *");
  const std::int64_t columns = left[left.size() - 1];
  const std::int64_t rows = right[right.size() == 1 ? 0 : right.size() - 2];
  if (columns != rows)
    fail<shape_error>("matmul", "shapes ", left, " and ", right, " do not fit: ", columns, " columns, but ",
                      rows, " rows");

  enum : std::int64_t { row = max_rank, column, depth };
  const auto batch_of = [](const shape& extents) {
    return shape(array_ref(extents.data(), std::max<std::size_t>(extents.size(), 2) - 2));
  };
  const int batch_axes = rank_of(broadcast_shapes("matmul", batch_of(left), batch_of(right)));
  const auto batch_labels = [&](const shape& extents) {
    return counted_labels(batch_axes - rank_of(batch_of(extents)), rank_of(batch_of(extents)));
  };
  shape result = counted_labels(0, batch_axes);
  a.labels = batch_labels(left);
  b.labels = batch_labels(right);
  if (left.size() > 1) {
    a.labels.push_back(row);
    result.push_back(row);
  }
  a.labels.push_back(depth);
  b.labels.push_back(depth);
  if (right.size() > 1) {
    b.labels.push_back(column);
    result.push_back(column);
  }
  return contracted("matmul", type, std::move(a), std::move(b), result);
}

VKX_DEFINITION graph_value vector_product(const product_type& type, factor_value a, factor_value b,
                                          std::int64_t axis) {
  const shape& left = a.value->extents;
  const shape& right = b.value->extents;
  const int rank = rank_of(broadcast_shapes("vecdot", left, right));
  const int summed = checked_axis("vecdot", axis, rank);
  const int from_end = rank - summed;
  if (from_end > std::min(rank_of(left), rank_of(right)) ||
      left[rank_of(left) - from_end] != right[rank_of(right) - from_end])
    fail<shape_error>("vecdot", "shapes ", left, " and ", right, " differ on axis ", axis);
  a.labels = counted_labels(rank - rank_of(left), rank_of(left));
  b.labels = counted_labels(rank - rank_of(right), rank_of(right));
  shape result = counted_labels(0, rank - 1);
  for (std::int64_t& label : result) label += label >= summed ? 1 : 0;
  return contracted("vecdot", type, std::move(a), std::move(b), result);
}

VKX_DEFINITION graph_value tensor_product(const product_type& type, factor_value a, factor_value b,
                                          const shape& a_axes, const shape& b_axes) {
  const shape& left = a.value->extents;
  const shape& right = b.value->extents;
  if (a_axes.size() != b_axes.size())
    fail<shape_error>("tensordot", "the axes ", a_axes, " and ", b_axes, " differ in number");
  a.labels = counted_labels(0, rank_of(left));
  b.labels = counted_labels(max_rank, rank_of(right));
  for (std::size_t pair = 0; pair < a_axes.size(); ++pair) {
    const int own = checked_axis("tensordot", a_axes[pair], rank_of(left));
    const int other = checked_axis("tensordot", b_axes[pair], rank_of(right));
    if (has_label(b.labels, own) || b.labels[other] < max_rank)
      fail<shape_error>("tensordot", "an axis is repeated in ", a_axes, " or ", b_axes);
    if (left[own] != right[other])
      fail<shape_error>("tensordot", "axis ", own, " of shape ", left, " differs from axis ", other,
                        " of shape ", right);
    b.labels[other] = own;
  }
  shape result;
  for (const std::int64_t label : a.labels) {
    if (!has_label(b.labels, label)) result.push_back(label);
  }
  for (const std::int64_t label : b.labels) {
    if (label >= max_rank) result.push_back(label);
  }
  return contracted("tensordot", type, std::move(a), std::move(b), result);
}

}  // namespace vkx::detail
