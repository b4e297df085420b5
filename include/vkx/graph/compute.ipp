// Runs the commands of a plan in turn, and frees each temporary after the last one that reads it.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "vkx/core/box.hpp"
#include "vkx/graph/bound_launch.hpp"
#include "vkx/graph/compute.hpp"
#include "vkx/runtime/row_fusion.hpp"

namespace vkx::detail {

namespace planning {

class plan_runner {
 public:
  plan_runner(array_ref<const graph_value> values, array_ref<const view* const> targets, backend* stand_in)
      : steps_(values, targets.empty() ? nullptr : targets[0]),
        memory_(steps_),
        targets_(targets),
        stand_in_(stand_in) {
    for (number_ = static_cast<int>(steps_.commands.size()); number_-- > 0;) {
      const plan::command& next = steps_.commands[number_];
      if (sequel_) {
        sequel_.reset();  // the command before has run it
      } else if (next.vertex == none) {
        store();
      } else {
        run_primitive();
      }
      if (!steps_.is_followed(number_)) bound_.clear();
      for (int slot = next.first_freed; slot != none; slot = steps_.slots[slot].next_freed)
        memory_.of_slot[slot] = {};
    }
  }

  /// A root is copied only if it is not dense, or if a tensor or another root has its storage too.
  value_list results() {
    stack_vector<view, 4> roots;
    for (const int slot : steps_.graph.roots) roots.push_back(*memory_[slot]);
    memory_.of_slot.clear();
    value_list owned;
    owned.reserve(roots.size());
    for (view& root : roots) {
      if (!root.is_dense() || root.memory.use_count() != 1) root = evaluate_view(executor_for(root), root);
      owned.push_back(share(std::move(root)));
    }
    return owned;
  }

 private:
  backend& executor_for(const domain& space) const {
    return stand_in_ != nullptr ? *stand_in_ : backend_of(space.device);
  }

  launch& bind(int number) {
    const plan::planned_launch& planned = steps_.launches[number];
    return bound_.push_back(box(new bound_launch(executor_for(*planned.space), memory_, planned)))->work;
  }

  /// The launch of a command that stores elementwise values.
  launch& bind_with_outputs(int number) {
    const plan::planned_launch& planned = steps_.launches[steps_.commands[number].first_launch];
    launch& work = bind(steps_.commands[number].first_launch);
    outputs_.clear();
    if (number == 0) outputs_.append(targets_.data(), targets_.size());
    for (std::size_t i = outputs_.size(); i < planned.outputs.size(); ++i) {
      graph_value& stored = memory_.of_slot[steps_.terms[planned.outputs[i]].slot];
      stored = share(work.code == nullptr
                         ? broadcast_view(*work.inputs[0], work.space)
                         : allocate_view(executor_for(work.space), work.space, work.code->output_types[i]));
      outputs_.push_back(stored.get());
    }
    work.outputs = outputs_;
    return work;
  }

  void store() {
    const launch& work = bind_with_outputs(number_);
    const bool has_targets = number_ == 0 && !targets_.empty();
    if (work.code != nullptr || has_targets) queue_.run(executor_for(work.space), work, false, !has_targets);
  }

  static const sequel* offer_sequel(void* runner, dtype type) {
    plan_runner& own = *static_cast<plan_runner*>(runner);
    if (!own.steps_.has_sequel(own.number_)) return nullptr;
    const merged_graph::vertex& source = own.steps_.graph.vertices[own.steps_.commands[own.number_].vertex];
    const graph_value& value = own.memory_.of_slot[source.first_slot] =
        share(discarded_output(source.source->space, type));
    return &own.sequel_.emplace(sequel{own.bind_with_outputs(own.number_ - 1), value.get()});
  }

  void run_primitive() {
    const plan::command& own = steps_.commands[number_];
    const node& source = steps_.node_of(own.vertex);
    stack_vector<const launch*, 4> operands;
    for (int i = 0; i < std::ssize(source.inputs); ++i) operands.push_back(&bind(own.first_launch + i));
    const int first_slot = steps_.graph.vertices[own.vertex].first_slot;
    std::uint64_t unwanted = 0;
    for (int output = 0; output < std::min(source.output_count, 64); ++output)
      unwanted |= std::uint64_t{!steps_.slots[first_slot + output].is_stored} << output;
    step turn{executor_for(source.space),  source.space, operands,     queue_,
              steps_.is_followed(number_), this,         offer_sequel, unwanted};
    source.kind.run(source, turn);
    for (int output = 0; output < source.output_count && !sequel_; ++output) {
      const int slot = first_slot + output;
      if (steps_.slots[slot].is_stored) memory_.of_slot[slot] = share(std::move(turn.results[output]));
    }
  }

  const plan steps_;
  computed_values memory_;
  array_ref<const view* const> targets_;
  backend* stand_in_;
  small_vector<box<bound_launch>> bound_;  // those that have not run yet, or only in part
  row_fusion queue_;
  int number_ = 0;  // of the command whose turn it is
  stack_vector<const view*, 16> outputs_;
  std::optional<sequel> sequel_;
};

}  // namespace planning

VKX_DEFINITION value_list compute(array_ref<const graph_value> values, backend* stand_in) {
  return planning::plan_runner(values, {}, stand_in).results();
}

VKX_DEFINITION void compute_into(array_ref<const view* const> targets, array_ref<const graph_value> values,
                                 backend* stand_in) {
  const planning::plan_runner done(values, targets, stand_in);
}

VKX_DEFINITION bool is_being_differentiated(array_ref<const graph_value> values) {
  stack_vector<const node*, 32> nodes;
  list_nodes_below(values, nodes, true);
  for (const node* each : nodes) {
    if (each->is_open_variable) return true;
  }
  return false;
}

VKX_DEFINITION void refuse_open_variables(const char* operation, array_ref<const graph_value> values) {
  if (!is_being_differentiated(values)) return;
  fail<value_error>(operation,
                    "this value is being differentiated, and a tensor would drop its gradient: "
                    "keep it a lazy<T>, or use stop_gradient");
}

}  // namespace vkx::detail
