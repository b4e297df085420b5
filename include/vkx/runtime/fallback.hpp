// Runs on the CPU what a device lacks the types for.
#pragma once

#include <string>

#include "vkx/core/log.hpp"
#include "vkx/runtime/kept_launch.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// Gives CPU views in place of a device's. A view without storage stands for itself.
class cpu_stand_ins {
 public:
  /// The same values. The repeats that broadcasting made are not copied.
  VKX_COLD static view input(const view& read) {
    if (read.gathers) return gathered_input(read);
    if (!read.memory) return read;
    const view distinct = without_repeats(read);
    view moved = moved_to(distinct, cpu());
    return distinct.size == read.size ? moved : broadcast_view(moved, {read.extents, read.size, cpu()});
  }

  /// Dense room for values that go back to the device.
  VKX_COLD view output(const view& written) {
    if (!written.memory) return written;
    return returning(written, allocate_view({written.extents, written.size, cpu()}, written.type));
  }

  /// The same values, dense, which go back to the device.
  view updated(const view& both) { return returning(both, moved_to(both, cpu())); }

  /// Uploads all before it writes any, so that running out of memory changes no destination.
  VKX_COLD void send_back(backend& executor) {
    for (result& each : results_) each.values = moved_to(each.values, each.destination.device);
    for (const result& each : results_) copy_disjoint(executor, each.destination, each.values);
  }

 private:
  struct result {
    view destination;
    view values;
  };

  /// All that lies between the ends of its source is copied, so the offsets only move.
  VKX_COLD static view gathered_input(view read) {
    gather_list list = *read.gathers;
    for (gather_term& each : list.each) each.indices = input(each.indices);
    if (read.memory) {
      const offset_range reached = list.source.reach();
      const view run{
          {{reached.length()}, reached.length(), read.device}, read.type, read.memory, {1}, reached.first};
      read.memory = list.source.memory = moved_to(run, cpu()).memory;
      read.offset -= reached.first;
      list.source.offset -= reached.first;
    }
    set_gathers(read, std::move(list));
    return read;
  }

  view returning(const view& destination, const view& values) {
    results_.push_back({destination, values});
    return values;
  }

  small_vector<result> results_;
};

VKX_COLD void fall_back_to_cpu(backend& executor, const launch& work) {
  bool looks_up = false;
  for (const view* input : work.inputs) {
    for (const gather_term& each : gathers_of(*input)) looks_up = looks_up || !each.wraps();
  }
  const std::string features = executor.missing_features();
  const char* const limit = looks_up           ? "a maxStorageBufferRange that spans the operand of take"
                            : features.empty() ? "the limits that its operands need"
                                               : "";
  log_line({work.method != nullptr ? work.method->name : "a kernel", " of shape ", work.space.extents,
            " falls back to the CPU: '", executor.name(), "' lacks ", features,
            looks_up && !features.empty() ? ", or " : "", limit});

  cpu_stand_ins host;
  const view_list inputs(work.inputs, cpu_stand_ins::input);
  const view_list outputs(work.outputs, [&](const view& output) {
    // A routine may work in place, as LU does.
    const bool is_updated = work.method != nullptr && &output == work.inputs[0];
    return is_updated ? host.updated(output) : host.output(output);
  });
  launch on_host = work;
  on_host.outputs = outputs;
  on_host.inputs = inputs;
  backend_of(cpu()).run(on_host);
  host.send_back(executor);
  ++executor.cpu_fallbacks;
}

}  // namespace vkx::detail
