// The planner: decides which values are stored, and what is fused into each launch.
//
// It visits each node after all its users. A primitive that runs opens a command, with a launch for each
// input. A kernel or a view joins the launches that use it; or if those are too many or too full, it is
// stored by a command of its own. As no kernel is computed more than a few times, the work stays linear.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "vkx/core/fusion.hpp"
#include "vkx/graph/elementwise.hpp"
#include "vkx/graph/merged_graph.hpp"

namespace vkx::detail::planning {

class plan {
 public:
  /// Where a launch wants a value: at its own indices, or through a series of views.
  struct context {
    int launch;
    int view = none;   ///< The vertex of the first view to apply,
    int outer = none;  ///< and the context of its result.
  };

  /// A value in a context. Unless a view or a stage gives it, the launch reads it from memory.
  struct term {
    int slot;
    int context;
    int earlier;         ///< Another term of that slot.
    int same_as = none;  ///< The term under a view.
    int stage = none;
  };

  /// A kernel in a context.
  struct stage {
    int vertex;
    int first_argument;  ///< In `arguments`.
    int next;            ///< The stage of that launch that runs after it.
  };

  struct planned_launch {
    const domain* space;
    int command;
    int context;
    small_vector<int> outputs = {};  ///< Terms.
    int first_stage = none;
    int ops = 0;
    int inputs = 0;
    bool has_views = false;
  };

  struct command {
    int vertex;  ///< The primitive to run; or none, to store the outputs of one launch.
    int first_launch;
    int first_freed = none;  ///< A slot that no later command reads.
  };

  struct slot {
    bool is_stored = false;
    bool holds_indices = false;  ///< Of a gather, which reads them from memory.
    int newest_term = none;
    int last_reader = std::numeric_limits<int>::max();  ///< A command; none for a root.
    int next_freed = none;
  };

  merged_graph graph;
  stack_vector<command, 8> commands;  ///< The last one to run comes first.
  stack_vector<planned_launch, 8> launches;
  stack_vector<context, 16> contexts;
  stack_vector<term, 32> terms;
  stack_vector<stage, 16> stages;
  stack_vector<int, 32> arguments;  ///< Terms.
  stack_vector<slot, 32> slots;

  /// If there is a `destination`, the last command computes all the roots over it.
  plan(array_ref<const graph_value> roots, const domain* destination)
      : graph(roots), has_destination_(destination != nullptr) {
    slots.resize(graph.owners.size());
    if (destination != nullptr) open_store(*destination);
    for (const int root : graph.roots) {
      if (destination != nullptr) {
        add_output(0, root);
      } else {
        store(root, none);
      }
    }
    for (int vertex = static_cast<int>(graph.vertices.size()); vertex-- > 0;) visit(vertex);
  }

  const node& node_of(int vertex) const { return *graph.vertices[vertex].source; }

  /// Whether a reduction may take turns on slabs of rows with the command after it.
  bool is_followed(int number) const {
    if (number == 0 || !folds(number)) return false;
    const command& next = commands[number - 1];
    if (next.vertex != none ? !folds(number - 1) : launches[next.first_launch].first_stage == none)
      return false;
    return !launches[next.first_launch].has_views && is_same(space_of(number - 1), space_of(number));
  }

  /// Whether the command after a primitive's is the only one to read its result, and does so element for
  /// element.
  bool has_sequel(int number) const {
    const int result = graph.vertices[commands[number].vertex].first_slot;
    if (number == 0 || commands[number - 1].vertex != none || slots[result].last_reader != number - 1 ||
        slots[result].holds_indices)
      return false;
    const planned_launch& next = launches[commands[number - 1].first_launch];
    for (int at = slots[result].newest_term; at != none; at = terms[at].earlier) {
      if (terms[at].context != next.context) return false;
    }
    // A command without a kernel only names a view, unless it is the one that writes the destination.
    return is_same(*next.space, node_of(commands[number].vertex).space) &&
           (next.first_stage != none || (number == 1 && has_destination_));
  }

 private:
  static constexpr int most_inputs = 128;  // so that the arguments fit every device
  static constexpr std::size_t most_outputs = 8;
  // How often a kernel is computed before it is stored instead. Softmax and layer normalisation need three.
  static constexpr int most_repeats = 4;
  // The same where storing it would take more room than anything that it is made from.
  static constexpr int most_repeats_if_larger = 16;

  static bool is_same(const domain& a, const domain& b) {
    return a.extents == b.extents && a.device == b.device;
  }

  bool folds(int number) const {
    return commands[number].vertex != none &&
           node_of(commands[number].vertex).kind.role == node_role::reduction;
  }

  /// That of a command's first launch.
  const domain& space_of(int number) const { return *launches[commands[number].first_launch].space; }

  void open_launch(const domain& space) {
    launches.push_back({&space, static_cast<int>(commands.size()) - 1, static_cast<int>(contexts.size())});
    contexts.push_back({static_cast<int>(launches.size()) - 1});
  }

  void open_store(const domain& space) {
    commands.push_back({none, static_cast<int>(launches.size())});
    open_launch(space);
  }

  void add_output(int launch, int output) {
    const int added = term_for(output, launches[launch].context);
    launches[launch].outputs.push_back(added);
  }

  void store(int stored, int reader) {
    slots[stored].is_stored = true;
    slots[stored].last_reader = std::min(slots[stored].last_reader, reader);
  }

  planned_launch& launch_of(int where) { return launches[contexts[where].launch]; }

  /// A tensor may have any number of terms. One that the search misses is only read or computed twice.
  int find_term(int wanted, int where) const {
    int found = slots[wanted].newest_term;
    for (int searched = 0; found != none && terms[found].context != where; ++searched)
      found = searched < most_repeats_if_larger ? terms[found].earlier : none;
    return found;
  }

  VKX_OUTLINE int term_for(int wanted, int where) {
    if (const int known = find_term(wanted, where); known != none) return known;
    ++launch_of(where).inputs;
    terms.push_back({wanted, where, slots[wanted].newest_term});
    return slots[wanted].newest_term = static_cast<int>(terms.size()) - 1;
  }

  /// The term of a vertex that comes after `at`, or its first if that is none.
  int next_term(const merged_graph::vertex& own, int at) const {
    int next = at == none ? slots[own.first_slot].newest_term : terms[at].earlier;
    int output = at == none ? own.first_slot : terms[at].slot;
    while (next == none && ++output < own.first_slot + own.slot_count()) next = slots[output].newest_term;
    return next;
  }

  bool is_read(const term& use) const { return use.stage == none && use.same_as == none; }

  void visit(int vertex) {
    const merged_graph::vertex& own = graph.vertices[vertex];
    if (own.source == nullptr || (next_term(own, none) == none && !has_stored_slot(own))) return;
    own.source->kind.run != nullptr ? open_primitive(vertex) : fuse_or_store(vertex);

    for (int at = next_term(own, none); at != none; at = next_term(own, at)) {
      if (is_read(terms[at])) store(terms[at].slot, launch_of(terms[at].context).command);
    }
    for (int output = own.first_slot; output < own.first_slot + own.slot_count(); ++output) {
      slot& each = slots[output];
      if (each.is_stored && each.last_reader != none)
        each.next_freed =
            std::exchange(commands[std::min(each.last_reader, last_command())].first_freed, output);
    }
  }

  int last_command() const { return static_cast<int>(commands.size()) - 1; }

  bool has_stored_slot(const merged_graph::vertex& own) const {
    for (int output = 0; output < own.slot_count(); ++output) {
      if (slots[own.first_slot + output].is_stored) return true;
    }
    return false;
  }

  void open_primitive(int vertex) {
    const node& source = node_of(vertex);
    commands.push_back({vertex, static_cast<int>(launches.size())});
    const graph_value* input = source.inputs.begin();
    for (const int operand : graph.inputs_of(graph.vertices[vertex])) {
      open_launch(**input++);
      add_output(static_cast<int>(launches.size()) - 1, operand);
      if (source.kind.role == node_role::reads_memory) store(operand, last_command());
    }
    bring_reductions_together();
  }

  /// Reductions over one space can run together. So a command between two that needs neither goes first.
  void bring_reductions_together() {
    const int newest = last_command();
    const int between = newest - 1;
    if (newest < 2 || !folds(newest) || folds(between) || !folds(between - 1) ||
        !is_same(space_of(newest), space_of(between - 1)))
      return;
    const merged_graph::vertex& own = graph.vertices[commands[newest].vertex];
    if (slots[own.first_slot].holds_indices) return;  // such a reader has no term
    for (int at = next_term(own, none); at != none; at = next_term(own, at)) {
      if (launch_of(terms[at].context).command == between) return;
    }
    for (int launch = commands[between].first_launch; launch < std::ssize(launches); ++launch) {
      int& owner = launches[launch].command;
      if (owner >= between) owner = owner == newest ? between : newest;
    }
    std::swap(commands[newest].vertex, commands[between].vertex);
    std::swap(commands[newest].first_launch, commands[between].first_launch);
  }

  void fuse_or_store(int vertex) {
    const merged_graph::vertex& own = graph.vertices[vertex];
    if (!may_fuse(own)) {
      for (int at = next_term(own, none); at != none; at = next_term(own, at))
        slots[terms[at].slot].is_stored = true;
    }
    if (has_stored_slot(own)) {
      if (!may_join_last_command(own)) open_store(own.source->space);
      const int launch = commands[last_command()].first_launch;
      for (int output = own.first_slot; output < own.first_slot + own.slot_count(); ++output) {
        if (slots[output].is_stored) add_output(launch, output);
      }
      const int first = launches[launch].outputs.back();
      fuse(vertex, first);
      for (int at = next_term(own, none); at != none; at = next_term(own, at)) {
        if (terms[at].context == terms[first].context) terms[at].stage = terms[first].stage;
      }
    }
    for (int at = next_term(own, none); at != none; at = next_term(own, at)) {
      if (is_read(terms[at]) && !slots[terms[at].slot].is_stored) fuse(vertex, at);
    }
  }

  static int ops_of(const node& source) {
    if (source.kind.role != node_role::elementwise) return 1;
    constexpr std::size_t guess_for_map = 4;
    const auto& own = primitive_of<elementwise>(source);
    return static_cast<int>(std::max<std::size_t>(own.code->op_names.size(), 1) +
                            guess_for_map * own.functions.size());
  }

  static bool has_room(const planned_launch& launch, const node& source) {
    return launch.ops == 0 || (launch.ops + ops_of(source) <= most_fused_ops &&
                               launch.inputs + std::ssize(source.inputs) <= most_inputs);
  }

  /// Whether every launch that uses the vertex is to compute it for itself.
  bool may_fuse(const merged_graph::vertex& own) {
    const node& source = *own.source;
    if (source.inputs.empty()) return true;
    const bool is_stored_anyway = has_stored_slot(own);
    int repeats = 0;
    for (int at = next_term(own, none); at != none; at = next_term(own, at)) {
      const term& use = terms[at];
      if (slots[use.slot].is_stored) continue;
      const planned_launch& user = launch_of(use.context);
      if (!has_room(user, source) || (is_stored_anyway && user.space->size > source.space.size)) return false;
      bool is_new = true;
      for (int other = own.first_slot; other < use.slot; ++other)
        is_new = is_new && find_term(other, use.context) == none;
      repeats += is_new ? 1 : 0;
    }
    if (source.kind.role != node_role::elementwise)
      return true;  // a view leaves the choice to what is under it
    return repeats <= (source.footprint < source.space.size ? most_repeats_if_larger : most_repeats) ||
           own.depth <= 1;
  }

  /// A kernel that is stored may be one more output of the command that runs right after it.
  bool may_join_last_command(const merged_graph::vertex& own) const {
    if (commands.empty() || commands[last_command()].vertex != none ||
        own.source->kind.role != node_role::elementwise)
      return false;
    const planned_launch& last = launches[commands[last_command()].first_launch];
    return last.first_stage != none && !last.has_views && is_same(*last.space, own.source->space) &&
           has_room(last, *own.source) && last.outputs.size() < most_outputs;
  }

  /// Makes the launch of that term compute it, and asks for the vertex's inputs in turn.
  void fuse(int vertex, int at) {
    const merged_graph::vertex& own = graph.vertices[vertex];
    const array_ref<const int> inputs = graph.inputs_of(own);
    int where = terms[at].context;
    planned_launch& user = launch_of(where);
    user.ops += ops_of(*own.source);
    --user.inputs;
    if (own.source->kind.role == node_role::elementwise) {
      stages.push_back({vertex, static_cast<int>(arguments.size()), user.first_stage});
      terms[at].stage = user.first_stage = static_cast<int>(stages.size()) - 1;
      for (int output = own.first_slot; output < own.first_slot + own.slot_count(); ++output) {
        if (const int sibling = find_term(output, where); sibling != none)
          terms[sibling].stage = user.first_stage;
      }
      for (const int input : inputs) arguments.push_back(term_for(input, where));
      return;
    }
    if (own.source->kind.role == node_role::view) {
      for (const int indices : inputs.from(1)) {
        store(indices, user.command);
        slots[indices].holds_indices = true;
      }
      user.has_views = true;
      contexts.push_back({contexts[where].launch, vertex, where});
      where = static_cast<int>(contexts.size()) - 1;
    }
    const int under = term_for(inputs[0], where);
    terms[at].same_as = under;
  }

  bool has_destination_;
};

}  // namespace vkx::detail::planning
