// Runs on the CPU what a device lacks the types for.
#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include "vkx/core/log.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// Gives CPU views in place of a device's. A view without storage stands for itself.
class cpu_stand_ins {
 public:
  /// The same values. The repeats that broadcasting made are not copied.
  static view input(const view& read) {
    if (!read.memory) return read;
    view distinct = read;
    for (int axis = 0; axis < rank_of(read.extents); ++axis) {
      if (read.strides[axis] == 0 && read.extents[axis] > 1) distinct.extents[axis] = 1;
    }
    distinct.size = checked_size("eval", distinct.extents);
    view moved = moved_to(distinct, cpu());
    return distinct.size == read.size ? moved : broadcast_view(moved, {read.extents, read.size, cpu()});
  }

  /// Dense room for values that go back to the device.
  view output(const view& written) {
    if (!written.memory) return written;
    return returning(written, allocate_view({written.extents, written.size, cpu()}, written.type));
  }

  /// The same values, dense, which go back to the device.
  view updated(const view& both) { return returning(both, moved_to(both, cpu())); }

  /// Uploads all before it writes any, so that running out of memory changes no destination.
  void send_back(backend& executor) {
    for (result& each : results_) each.values = moved_to(each.values, each.destination.device);
    for (const result& each : results_) copy_apart(executor, each.destination, each.values);
  }

 private:
  struct result {
    view destination;
    view values;
  };

  view returning(const view& destination, const view& values) {
    results_.push_back({destination, values});
    return values;
  }

  std::vector<result> results_;
};

/// Calls `run` to do the work on stand-ins, and counts and logs that.
template <std::invocable<cpu_stand_ins&> Run>
void fall_back_to_cpu(backend& executor, std::string_view operation, const shape& extents, const Run& run) {
  log_line(operation, " of shape ", extents, " falls back to the CPU: '", executor.name(), "' lacks ",
           executor.missing_features());
  cpu_stand_ins host;
  run(host);
  host.send_back(executor);
  ++executor.cpu_fallbacks;
}

}  // namespace vkx::detail
