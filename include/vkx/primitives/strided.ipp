// A strided view and a placement, each of which is the other's gradient.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "vkx/graph/view_node.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

struct strided_view {
  static constexpr auto name = "a view";

  axis_map map;

  bool operator==(const strided_view&) const = default;

  std::optional<view> apply(const view& input, const view_arguments& /*wanted*/) const {
    return mapped_view(input, map);
  }
};

struct place {
  static constexpr auto name = "place";
  static constexpr auto role = node_role::takes_launches;

  small_vector<axis_map> parts;

  bool operator==(const place& other) const {
    return std::equal(parts.begin(), parts.end(), other.parts.begin());
  }

  /// Each part is computed straight into its place.
  void run(step& turn) const {
    const launch& first = *turn.operands[0];
    const dtype type = first.code != nullptr ? first.code->output_types[0] : first.inputs[0]->type;
    const view& whole = turn.results.push_back(allocate_view(turn.executor, turn.space, type));
    std::int64_t filled = 0;
    for (const launch* part : turn.operands) filled += part->space.size;
    if (filled < whole.size) fill_with_zeros(turn.executor, whole);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const view target = mapped_view(whole, parts[i]);
      const std::array outputs{&target};
      launch work = *turn.operands[i];
      work.outputs = outputs;
      if (target.size != 0) execute_disjoint(turn.executor, work);
    }
  }
};

inline void place_gradient(backward_step& turn) {
  const small_vector<axis_map>& parts = primitive_of<place>(*turn.source).parts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (turn.input(i)->size != 0) turn.send(turn.input(i), strided(turn.gradient, parts[i]));
  }
}

/// The map that undoes one under which each element of `old` appears just once.
inline axis_map inverse_map(const axis_map& map, const shape& old) {
  axis_map inverse{old};
  for (int axis = 0; axis < rank_of(old); ++axis) {
    const axis_map::source& own = map.sources.begin()[axis];
    if (old[axis] > 1) inverse.sources.begin()[own.follows] = {own.start, own.step, axis};
  }
  return inverse;
}

VKX_DEFINITION void strided_gradient(backward_step& turn) {
  const value_record& input = *turn.input(0);
  const axis_map& map = primitive_of<strided_view>(*turn.source).map;
  if (turn.gradient->size == 0) return;
  turn.send(turn.input(0), turn.gradient->size == input.size
                               ? strided(turn.gradient, inverse_map(map, input.extents))
                               : placed({input, {map}}, {turn.gradient}));
}

VKX_DEFINITION graph_value strided(const graph_value& input, const axis_map& map, gradient_rule rule) {
  return viewed(strided_view{map}, checked_domain("view", map.extents, input->device), input, rule);
}

VKX_DEFINITION axis_map map_for_input(const shape& input, const shape& whole, const axis_map& map) {
  axis_map own{map.extents};
  std::fill(own.extents.begin(), own.extents.end(), 1);
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const axis_map::source& source = map.sources[axis + whole.size() - input.size()];
    if (input[axis] == 1) continue;
    own.sources[axis] = source;
    if (source.step != 0) own.extents[source.follows] = map.extents[source.follows];
  }
  return own;
}

VKX_DEFINITION placement plan_join(joining how, array_ref<const domain> parts, std::int64_t named_axis) {
  const bool stacks = how == joining::along_new_axis;
  const char* const operation = stacks ? "stack" : "concat";
  if (parts.empty()) fail<value_error>(operation, "there must be at least one tensor");
  const shape& first = parts[0].extents;
  if (stacks && rank_of(first) == max_rank)
    fail<shape_error>(operation, "shape ", first, " already has 8 axes");
  const int axis = checked_axis(operation, named_axis, rank_of(first) + (stacks ? 1 : 0));

  shape extents = stacks ? unsqueeze_map(first, axis).extents : first;
  extents[axis] = 0;
  // A default-constructed part is on the CPU, so one without elements has no say in the device.
  const domain* leader = parts.data();
  for (const domain& part : parts) {
    if (leader->size == 0 && part.size != 0) leader = &part;
    if (part.size != 0) require_same_device(operation, leader->device, part.device);
    shape alike = part.extents;
    if (!stacks && alike.size() == first.size()) alike[axis] = first[axis];
    if (alike != first) {
      fail<shape_error>(operation, "shapes ", first, " and ", part.extents, " differ",
                        stacks ? "" : join({" other than on axis ", axis}));
    }
    extents[axis] += stacks ? 1 : part.extents[axis];
    checked_size(operation, extents);  // before the sum can overflow
  }

  placement where{checked_domain(operation, extents, leader->device), {}};
  small_vector<slice_item> items(static_cast<std::size_t>(axis) + 1, range{});
  std::int64_t start = 0;
  for (const domain& part : parts) {
    const std::int64_t stop = start + (stacks ? 1 : part.extents[axis]);
    items.back() = stacks ? slice_item(start) : slice_item(range{start, stop});
    where.parts.push_back(slice_map(extents, items));
    start = stop;
  }
  return where;
}

VKX_DEFINITION graph_value placed(placement where, const value_list& parts) {
  return result_of(make_node(place{std::move(where.parts)}, where.whole, parts, place_gradient));
}

VKX_DEFINITION graph_value in_storage(const graph_value& input) {
  return input->source ? placed({*input, {slice_map(input->extents, {})}}, {input}) : input;
}

VKX_DEFINITION graph_value joined(joining how, const value_list& parts, std::int64_t axis) {
  small_vector<domain> spaces;
  for (const graph_value& part : parts) spaces.push_back(*part);
  placement where = plan_join(how, spaces, axis);
  return placed(std::move(where), parts);
}

}  // namespace vkx::detail
