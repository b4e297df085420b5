// Turns a planned launch into a real one, once the values that it reads are in memory. Views are applied to
// those inputs, and several stages become one fused kernel.
#pragma once

#include <algorithm>
#include <optional>

#include "vkx/codegen/trace_stages.hpp"
#include "vkx/cpu/fused_loop.hpp"
#include "vkx/graph/plan.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail::planning {

/// What the commands so far have left in memory.
struct computed_values {
  const plan& steps;
  stack_vector<graph_value, 32> of_slot;

  explicit computed_values(const plan& planned) : steps(planned) { of_slot.resize(planned.slots.size()); }

  const graph_value& operator[](int slot) const {
    const graph_value* const tensor = steps.graph.vertices[steps.graph.owners[slot]].tensor;
    return tensor != nullptr ? *tensor : of_slot[slot];
  }
};

class bound_launch {
 public:
  /// It has no outputs yet.
  launch work;

  bound_launch(backend& executor, const computed_values& memory, const plan::planned_launch& planned)
      : work{*planned.space}, executor_(executor), memory_(memory), steps_(memory.steps), planned_(planned) {
    if (planned.first_stage == none) {
      inputs_.push_back(read(source_of(planned.outputs[0])));
    } else if (is_one_kernel()) {
      for (const int argument : arguments_of(planned.first_stage))
        inputs_.push_back(read(source_of(argument)));
      work.code = add_arguments(planned.first_stage);
    } else {
      fuse_stages();
    }
    work.inputs = inputs_;
    work.scalars = scalars_;
    work.functions = functions_;
  }
  bound_launch(const bound_launch&) = delete;
  bound_launch& operator=(const bound_launch&) = delete;
  VKX_OUTLINE ~bound_launch() = default;

 private:
  int source_of(int term) const {
    while (steps_.terms[term].same_as != none) term = steps_.terms[term].same_as;
    return term;
  }

  const merged_graph::vertex& vertex_of(int stage) const {
    return steps_.graph.vertices[steps_.stages[stage].vertex];
  }

  array_ref<const int> arguments_of(int stage) const {
    return {steps_.arguments.data() + steps_.stages[stage].first_argument,
            vertex_of(stage).source->inputs.size()};
  }

  /// Which output of its stage a term is.
  int output_of(const plan::term& computed) const {
    return computed.slot - vertex_of(computed.stage).first_slot;
  }

  /// Whether there is one stage, whose outputs are just those of the launch.
  bool is_one_kernel() const {
    bool is_one = steps_.stages[planned_.first_stage].next == none &&
                  vertex_of(planned_.first_stage).slot_count() == std::ssize(planned_.outputs);
    for (int i = 0; is_one && i < std::ssize(planned_.outputs); ++i)
      is_one = output_of(steps_.terms[source_of(planned_.outputs[i])]) == i;
    return is_one;
  }

  /// Each term has one address, by which a shader merges its uses.
  VKX_OUTLINE const view* read(int term) {
    const plan::context* where = &steps_.contexts[steps_.terms[term].context];
    const graph_value& stored = memory_[steps_.terms[term].slot];
    if (where->view == none) return stored.get();
    if (const std::ptrdiff_t known = index_in(viewed_terms_, term); known < std::ssize(viewed_))
      return viewed_[known].get();
    view elements = *stored;
    for (; where->view != none; where = &steps_.contexts[where->outer])
      elements = through(where->view, elements);
    viewed_terms_.push_back(term);
    return viewed_.push_back(share(std::move(elements))).get();
  }

  /// What a view cannot be composed with is copied first.
  view through(int vertex, const view& elements) const {
    const node& source = steps_.node_of(vertex);
    small_vector<view> indices;
    for (const int slot : steps_.graph.inputs_of(steps_.graph.vertices[vertex]).from(1))
      indices.push_back(without_gathers(executor_, *memory_[slot]));
    view input = broadcast_view(elements, *source.inputs[0]);
    for (;; input = input.gathers ? without_gathers(executor_, input) : dense_copy(executor_, input)) {
      if (std::optional<view> result = source.kind.apply(source, input, {source.space, indices}))
        return *std::move(result);
    }
  }

  static std::ptrdiff_t index_in(const small_vector<int>& list, int wanted) {
    return std::find(list.begin(), list.end(), wanted) - list.begin();
  }

  const kernel* add_arguments(int stage) {
    const auto& own = primitive_of<elementwise>(*vertex_of(stage).source);
    scalars_.append(own.scalars.data(), own.scalars.size());
    for (const shared_function& each : own.functions) functions_.push_back(each.get());
    return own.code;
  }

  VKX_OUTLINE void fuse_stages() {
    stack_vector<int, 16> read_terms;
    for (int stage = planned_.first_stage; stage != none; stage = steps_.stages[stage].next) {
      for (const int argument : arguments_of(stage)) {
        const int term = source_of(argument);
        if (steps_.terms[term].stage != none || index_in(read_terms, term) < std::ssize(read_terms)) continue;
        inputs_.push_back(read(read_terms.push_back(term)));
      }
    }
    fusion_.output_count = static_cast<int>(planned_.outputs.size());
    fusion_.operand_count = fusion_.output_count + static_cast<int>(inputs_.size());
    fusion_.element_bytes.resize(planned_.outputs.size());
    for (const view* input : inputs_) fusion_.element_bytes.push_back(input->element_bytes());

    stack_vector<int, 16> order;  // of the stages so far, whose numbers fall
    for (int stage = planned_.first_stage; stage != none; stage = steps_.stages[stage].next) {
      add_stage(order.push_back(stage));
      for (const int argument : arguments_of(stage)) {
        const int term = source_of(argument);
        const plan::term& use = steps_.terms[term];
        const auto is_earlier = [](int listed, int wanted) { return listed > wanted; };
        fusion_.places.push_back(
            use.stage == none
                ? fusion_.output_count + static_cast<int>(index_in(read_terms, term))
                : fusion_
                      .outputs_of(
                          fusion_.stages[std::lower_bound(order.begin(), order.end(), use.stage, is_earlier) -
                                         order.begin()])
                      .begin()[output_of(use)]);
      }
    }
    fusion_.assign_tiles();
    fused_.output_types = output_types_;
    fused_.stages = &fusion_;
    work.code = &fused_;
  }

  /// With the places of its outputs.
  void add_stage(int stage) {
    fusion::stage added{nullptr, static_cast<int>(fusion_.places.size()),
                        static_cast<int>(arguments_of(stage).size()), static_cast<int>(scalars_.size()),
                        static_cast<int>(functions_.size())};
    added.code = add_arguments(stage);
    fused_.width = std::max(fused_.width, added.code->width);
    fused_.widest_bytes = std::max(fused_.widest_bytes, added.code->widest_bytes);
    output_types_.resize(planned_.outputs.size());
    for (int output = 0; output < added.output_count(); ++output) {
      const dtype type = added.code->output_types.begin()[output];
      int place = 0;
      for (; place < fusion_.output_count; ++place) {
        const plan::term& wanted = steps_.terms[source_of(planned_.outputs[place])];
        if (wanted.stage == stage && output_of(wanted) == output) break;
      }
      if (place < fusion_.output_count) {
        output_types_[place] = type;
      } else {
        place = static_cast<int>(fusion_.element_bytes.size());
        fusion_.element_bytes.push_back(0);
      }
      fusion_.element_bytes[fusion_.places.push_back(place)] = facts(type).bytes;
    }
    fusion_.stages.push_back(added);
  }

  backend& executor_;
  const computed_values& memory_;
  const plan& steps_;
  const plan::planned_launch& planned_;
  stack_vector<const view*, 16> inputs_;
  stack_vector<scalar_argument, 8> scalars_;
  small_vector<const void*> functions_;
  small_vector<int> viewed_terms_;
  value_list viewed_;
  stack_vector<dtype, 8> output_types_;
  tiled_fusion fusion_;
  kernel fused_{1, fused_loop, trace_stages};
};

}  // namespace vkx::detail::planning
