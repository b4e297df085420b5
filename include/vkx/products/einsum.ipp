// Takes each operand's diagonals and own sums, and then multiplies the operands in pairs.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/products/einsum.hpp"
#include "vkx/products/subscripts.hpp"

namespace vkx::detail {

class einsum_plan {
 public:
  einsum_plan(const product_type& type, const subscripts& given, array_ref<const einsum_operand> operands)
      : type_(type), given_(given) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      require_same_device("einsum", operands[0].widened->device, operands[i].widened->device);
      factors_.push_back(without_repeats(operands[i].stored, given.operands[i]));
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands.size() == 1 || kept_labels(i, i).size() < factors_[i].labels.size())
        factors_[i] = summed(without_repeats({operands[i].widened}, given.operands[i]), kept_labels(i, i));
    }
  }

  graph_value result() {
    while (factors_.size() > 2) multiply_smallest_pair();
    if (factors_.size() == 2) return contracted("einsum", type_, factors_[0], factors_[1], given_.result);
    axis_map map;
    for (const std::int64_t label : given_.result) {
      const int axis = axis_labelled(factors_[0].labels, label);
      axis < 0 ? map.extents.push_back(1) : map.append(axis, factors_[0].value->extents[axis]);
    }
    return strided(factors_[0].value, map);
  }

 private:
  /// A view with each label once, and no axis of extent 1.
  static factor_value without_repeats(const factor_value& whole, const shape& labels) {
    axis_map map;
    shape distinct;
    for (int axis = 0; axis < rank_of(labels); ++axis) {
      if (whole.value->extents[axis] == 1) continue;
      if (!has_label(distinct, labels[axis])) {
        distinct.push_back(labels[axis]);
        map.extents.push_back(whole.value->extents[axis]);
      }
      map.sources.begin()[axis] = {0, 1, axis_labelled(distinct, labels[axis])};
    }
    return {distinct == labels ? whole.value : strided(whole.value, map), distinct, whole.widen};
  }

  factor_value summed(const factor_value& whole, const shape& labels) const {
    shape kept = whole.value->extents;
    shape extents;
    for (int axis = 0; axis < rank_of(kept); ++axis)
      has_label(labels, whole.labels[axis]) ? extents.push_back(kept[axis]) : void(kept[axis] = 1);
    return {reshaped(reduced({type_.code->sum_of_products.fold}, whole.value, kept, sum_gradient), extents),
            labels};
  }

  /// Calls `use` with each label of two factors that the result or another factor needs.
  void for_each_kept(std::size_t a, std::size_t b, const auto& use) const {
    const auto consider = [&](std::int64_t label) {
      bool is_needed = has_label(given_.result, label);
      for (std::size_t other = 0; other < factors_.size(); ++other)
        is_needed = is_needed || (other != a && other != b && has_label(factors_[other].labels, label));
      if (is_needed) use(label);
    };
    for (const std::int64_t label : factors_[a].labels) consider(label);
    for (const std::int64_t label : factors_[b].labels) {
      if (!has_label(factors_[a].labels, label)) consider(label);
    }
  }

  shape kept_labels(std::size_t a, std::size_t b) const {
    shape labels;
    for_each_kept(a, b, [&](std::int64_t label) { labels.push_back(label); });
    return labels;
  }

  void multiply_smallest_pair() {
    std::pair<std::size_t, std::size_t> best{0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t b = 1; b < factors_.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        double size = 1;
        int rank = 0;
        for_each_kept(a, b, [&](std::int64_t label) {
          size *= static_cast<double>(given_.extents.begin()[label]);
          ++rank;
        });
        if (rank > max_rank || size >= least) continue;
        least = size;
        best = {a, b};
      }
    }
    const auto [a, b] = best;
    const shape labels = kept_labels(a, b);
    factors_[a] = {contracted("einsum", type_, factors_[a], factors_[b], labels), labels};
    std::swap(factors_[b], factors_.back());
    factors_.pop_back();
  }

  const product_type& type_;
  const subscripts& given_;
  small_vector<factor_value> factors_;
};

VKX_DEFINITION graph_value einstein_sum(const product_type& type, std::string_view given,
                                        array_ref<const einsum_operand> operands) {
  small_vector<shape> shapes;
  for (const einsum_operand& each : operands) shapes.push_back(each.widened->extents);
  return einsum_plan(type, subscripts(given, shapes), operands).result();
}

}  // namespace vkx::detail
