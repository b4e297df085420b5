// Takes the nodes newest first. A rule may make new nodes and send gradients to those, which then come next.
#pragma once

#include <array>
#include <utility>

#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/chain/sweep.hpp"
#include "vkx/graph/newest_first.hpp"
#include "vkx/primitives/alias.hpp"
#include "vkx/primitives/reduce.hpp"

namespace vkx::detail {

/// Gradients on their way to the values that they belong to.
class gradient_queue {
 public:
  /// Takes what a rule has sent.
  void add(value_list& sent) {
    for (std::size_t i = 0; i < sent.size(); i += 2) add(std::move(sent[i]), std::move(sent[i + 1]));
    sent.clear();
  }

  /// Gives the newest value and its whole gradient, or returns false if none is left.
  bool take(graph_value& of, graph_value& gradient) {
    while (must_reduce()) {
      const graph_value summed = take_sum(broadcast_, of);
      add(of, summed);
    }
    if (fitting_.next() == nullptr) return false;
    gradient = take_sum(fitting_, of);
    return true;
  }

 private:
  void add(graph_value to, graph_value part) {
    (part->extents == to->extents ? fitting_ : broadcast_).push({to->source.get(), held_.size()});
    held_.push_back(std::move(to));
    held_.push_back(std::move(part));
  }

  /// The gradients of a broadcast value wait for each other, so that a whole chain takes one reduction for
  /// it. They do not wait past the end of the chain, which would keep all that they are made from in memory.
  bool must_reduce() const {
    const node* const waiting = broadcast_.next();
    const node* const next = fitting_.next();
    return waiting != nullptr &&
           (next == nullptr || waiting->order >= next->order || next->kind.run != nullptr);
  }

  /// Of the entries of the newest value, in that value's shape. Those of one shape are added first.
  graph_value take_sum(newest_first<node>& queue, graph_value& of) {
    stack_vector<graph_value, 4> by_shape;
    for (const node* const source = queue.next(); queue.next() == source;) {
      const std::size_t entry = queue.pop().ticket;
      of = std::move(held_[entry]);
      graph_value part = std::move(held_[entry + 1]);
      graph_value* alike = by_shape.begin();
      while (alike != by_shape.end() && (*alike)->extents != part->extents) ++alike;
      if (alike == by_shape.end()) {
        by_shape.push_back(std::move(part));
      } else {
        *alike = plus(*alike, part, *of->gradients);
      }
    }
    graph_value sum;
    for (const graph_value& each : by_shape) {
      const graph_value part = summed_to(each, of->extents, *of->gradients);
      sum = sum ? plus(sum, part, *of->gradients) : part;
    }
    return sum;
  }

  static graph_value plus(const graph_value& a, const graph_value& b, const gradient_code& code) {
    return elementwise_value(*code.add, *a, {std::array{a, b}}, pass_gradient_on, &code);
  }

  stack_vector<graph_value, 32> held_;  // each value is followed by a part of its gradient
  newest_first<node> fitting_;
  newest_first<node> broadcast_;
};

VKX_DEFINITION backward_pass::~backward_pass() { close(); }

VKX_DEFINITION graph_value backward_pass::add_variable(const graph_value& of, const gradient_code& code) {
  const shared_node made = make_node(alias{}, *of, {&of, 1}, pass_gradient_on);
  made->is_open_variable = true;
  return variables_.push_back(result_of(made, 0, *of, of->type, &code));
}

VKX_DEFINITION backward_step& backward_pass::close() {
  for (const graph_value& each : variables_) each->source->is_open_variable = false;
  turn_.first_variable = variables_.empty() ? ~std::uint64_t{0} : variables_[0]->source->order;
  return turn_;
}

VKX_DEFINITION value_list backward_pass::gradients() {
  value_list found(variables_.size());
  std::size_t variable = variables_.size();  // they too come newest first
  gradient_queue queue;
  for (queue.add(turn_.sent); queue.take(turn_.result, turn_.gradient); queue.add(turn_.sent)) {
    turn_.source = turn_.result->source.get();
    while (variable > 0 && variables_[variable - 1]->source->order > turn_.source->order) --variable;
    if (variable > 0 && variables_[variable - 1]->source.get() == turn_.source) {
      found[variable - 1] = turn_.gradient;
    } else if (turn_.source->rule != nullptr) {
      turn_.source->rule(turn_);
    } else {
      fail<value_error>(turn_.source->kind.name, "this has no gradient: use stop_gradient on its operands");
    }
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!found[i]) found[i] = constant_value(*variables_[i]->gradients, *variables_[i]);
  }
  return found;
}

}  // namespace vkx::detail
