// A CPU launch that is planned once, for one slab, and then runs on any slab of that shape.
#pragma once

#include <cstdint>

#include "vkx/core/box.hpp"
#include "vkx/cpu/elementwise.hpp"
#include "vkx/cpu/reduction.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail {

class slab_step {
 public:
  slab_step(const launch& whole, const slabs& cut, std::int64_t slab, bool fetches_next, bool streams)
      : whole_(whole), part_(whole, cut, slab) {
    launch& work = part_.work;
    work.read_ahead = fetches_next ? work.space.size : read_ahead_bytes / work.outputs[0]->element_bytes();
    if (work.fold != nullptr) {
      reduction_ = box(new reduction_runner(work));
      folder_ = box(new reduction_runner::worker(*reduction_));
    } else {
      blocks_ =
          box(new blocked_launch(work, plan_walk(work.space.extents, work.outputs, work.inputs), streams));
      runner_ = box(new block_runner(work, blocks_->plan, blocks_->limit, blocks_->stream));
    }
  }

  /// `first` is the index of the slab's first element.
  void run(const shape& first) {
    walk& plan = blocks_ ? blocks_->plan : reduction_->plan();
    for (std::size_t i = 0; i < plan.operands.size(); ++i)
      plan.operands[i].offset = whole_.operand(i).broadcast_offset(first);
    blocks_ ? blocks_->run(*runner_, 0, blocks_->count) : folder_->fold_all();
  }

 private:
  const launch& whole_;
  launch_part part_;
  box<blocked_launch> blocks_;
  box<block_runner> runner_;
  box<reduction_runner> reduction_;
  box<reduction_runner::worker> folder_;
};

}  // namespace vkx::detail
