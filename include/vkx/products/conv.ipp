// Checks a convolution, pads its input, and differentiates it. The windows are only ever a view.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/primitives/window.hpp"
#include "vkx/products/conv.hpp"

namespace vkx::detail {

/// One without padding. Its inputs are the result, as a constant, and then `x` and `w`.
struct convolution {
  static constexpr auto name = "conv";
  static constexpr auto role = node_role::alias;

  product_type type;
  std::array<const kernel*, 2> widen;
  shape stride;
  shape dilation;
  std::int64_t groups;

  bool operator==(const convolution&) const = default;

  graph_value of(const graph_value& x, const graph_value& w) const {
    shape result = labels({image, group, out_channel}, {place});
    const graph_value grouped = contracted(name, {type.code}, window_factor(stopped(x), w->extents, nullptr),
                                           weight_factor(stopped(w)), result);
    graph_value sums = with_groups_merged(grouped, 1);
    if (type.gradients == nullptr) return sums;
    return result_of(make_node(*this, *sums, std::array{sums, x, w}, rule), 0, *sums, sums->type,
                     type.gradients);
  }

  /// How many places of the input a window covers.
  std::int64_t span(const shape& weights, int spatial) const {
    return (weights[2 + spatial] - 1) * dilation[spatial] + 1;
  }

 private:
  /// The last two are followed by those of a second spatial axis.
  enum label : std::int64_t { image, group, in_channel, out_channel, place, tap = place + 2 };

  int spatial_axes() const { return rank_of(stride); }

  /// With one group there is no axis for it, and so no reshape between the product and its sequel.
  shape labels(std::initializer_list<label> leading, std::initializer_list<label> spatial) const {
    shape all;
    for (const label each : leading) {
      if (each != group || groups > 1) all.push_back(each);
    }
    for (const label each : spatial) {
      for (int axis = 0; axis < spatial_axes(); ++axis) all.push_back(each + axis);
    }
    return all;
  }

  graph_value with_groups_split(const graph_value& x, int axis) const {
    shape extents;
    for (int own = 0; own < rank_of(x->extents); ++own) {
      if (own == axis && groups > 1) extents.push_back(groups);
      extents.push_back(x->extents[own] / (own == axis ? groups : 1));
    }
    return reshaped(x, extents);
  }

  graph_value with_groups_merged(const graph_value& x, int axis) const {
    if (groups == 1) return x;
    shape extents;
    for (int own = 0; own < rank_of(x->extents); ++own) {
      if (own != axis) extents.push_back(x->extents[own] * (own == axis + 1 ? groups : 1));
    }
    return reshaped(x, extents);
  }

  factor_value window_factor(const graph_value& x, const shape& weights, gradient_rule window_rule) const {
    graph_value all = with_groups_split(x, 1);
    const int first = rank_of(all->extents) - spatial_axes();
    small_vector<slice_item> steps{ellipsis};
    for (int axis = 0; axis < spatial_axes(); ++axis)
      all = windows(all, span(weights, axis), first + axis, window_rule);
    for (const shape& each : {stride, dilation}) {
      for (const std::int64_t step : each) steps.push_back(range{.step = step});
    }
    return {strided(all, slice_map(all->extents, steps)), labels({image, group, in_channel}, {place, tap}),
            widen[0]};
  }

  factor_value weight_factor(const graph_value& w) const {
    return {with_groups_split(w, 0), labels({group, out_channel, in_channel}, {tap}), widen[1]};
  }

  /// The convolution of the gradient, spread out and padded, with the weights flipped and their channels
  /// exchanged.
  graph_value input_gradient(const graph_value& gradient, const shape& input, const graph_value& w) const {
    shape extents = gradient->extents;
    small_vector<slice_item> places{ellipsis};
    small_vector<slice_item> flips{ellipsis};
    convolution back{type, {nullptr, widen[1]}, stride, dilation, groups};
    for (int axis = 0; axis < spatial_axes(); ++axis) {
      const std::int64_t margin = span(w->extents, axis) - 1;
      places.push_back(range{margin, margin + (extents[2 + axis] - 1) * stride[axis] + 1, stride[axis]});
      flips.push_back(range{.step = -1});
      extents[2 + axis] = input[2 + axis] + margin;
      back.stride[axis] = 1;
    }
    const graph_value split = conjugated(type, weight_factor(strided(w, slice_map(w->extents, flips)))).value;
    shape order = counted_labels(0, rank_of(split->extents));
    std::swap(order[groups > 1 ? 1 : 0], order[groups > 1 ? 2 : 1]);
    return back.of(
        placed({checked_domain(name, extents, gradient->device), {slice_map(extents, places)}}, {gradient}),
        with_groups_merged(strided(split, permute_map(split->extents, order)), 0));
  }

  static void rule(backward_step& turn) {
    const auto& own = primitive_of<convolution>(*turn.source);
    const graph_value& x = turn.input(1);
    const graph_value& w = turn.input(2);
    if (turn.wants(w)) {
      const factor_value upstream{own.with_groups_split(turn.gradient, 1),
                                  own.labels({image, group, out_channel}, {place})};
      const factor_value patches =
          own.window_factor(conjugated(own.type, {x}).value, w->extents, window_gradient);
      turn.send(w, reshaped(contracted(name, own.type, upstream, patches, own.weight_factor(w).labels),
                            w->extents));
    }
    if (turn.wants(x)) turn.send(x, own.input_gradient(turn.gradient, x->extents, w));
  }
};

/// An option with a number for each spatial axis.
inline shape conv_option(const char* option, const shape& given, int axes, std::int64_t least) {
  if (given.size() != 1 && rank_of(given) != axes)
    fail<shape_error>(convolution::name, "the ", option, " ", given, " must have 1 number or ", axes);
  shape each;
  for (int axis = 0; axis < axes; ++axis) {
    each.push_back(given[given.size() == 1 ? 0 : axis]);
    if (each[axis] < least || each[axis] > INT32_MAX)
      fail<value_error>(convolution::name, "the ", option, " ", given, " must be from ", least,
                        " to 2^31 - 1");
  }
  return each;
}

VKX_DEFINITION graph_value convolved(const product_type& type, factor_value x, const factor_value& w,
                                     conv_options options) {
  constexpr auto name = convolution::name;
  const shape input = x.value->extents;
  const shape& weights = w.value->extents;
  const int axes = rank_of(input) - 2;
  if (axes < 1 || axes > 2 || input.size() != weights.size())
    fail<shape_error>(name, "shapes ", input, " and ", weights,
                      " must be (n, c, ...) and (out, c / groups, ...), with one or two spatial axes");
  if (options.groups < 1) fail<value_error>(name, "there must be at least one group, not ", options.groups);
  if (input[1] % options.groups != 0 || weights[0] % options.groups != 0 ||
      input[1] / options.groups != weights[1])
    fail<shape_error>(name, "the channels of shapes ", input, " and ", weights, " do not make ",
                      options.groups, options.groups == 1 ? " group" : " groups");
  const convolution how{type,
                        {x.widen, w.widen},
                        conv_option("stride", options.stride, axes, 1),
                        conv_option("dilation", options.dilation, axes, 1),
                        options.groups};
  options.padding = conv_option("padding", options.padding, axes, 0);

  shape padded = input;
  small_vector<slice_item> inside{ellipsis};
  for (int axis = 0; axis < axes; ++axis) {
    inside.push_back(range{options.padding[axis], options.padding[axis] + input[2 + axis]});
    padded[2 + axis] += 2 * options.padding[axis];
    if (weights[2 + axis] < 1 || weights[2 + axis] - 1 > (padded[2 + axis] - 1) / how.dilation[axis] ||
        padded[2 + axis] == 0)
      fail<shape_error>(name, "weights of shape ", weights, " with dilation ", how.dilation,
                        " do not fit shape ", input, " with padding ", options.padding);
  }
  if (padded != input)
    x.value = placed({checked_domain(name, padded, x.value->device), {slice_map(padded, inside)}}, {x.value});
  return how.of(x.value, w.value);
}

}  // namespace vkx::detail
