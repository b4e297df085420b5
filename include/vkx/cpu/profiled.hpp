// Times work on the CPU for the profile.
#pragma once

#include <atomic>
#include <cstdint>

#include "vkx/core/describe.hpp"
#include "vkx/core/profile.hpp"

namespace vkx::detail {

/// For as long as it lives, if there is a profile.
class profiled {
 public:
  explicit profiled(launch_list steps) : notes_(profile::active()) {
    if (notes_ != nullptr) begin(steps);
  }
  profiled(const profiled&) = delete;
  profiled& operator=(const profiled&) = delete;
  ~profiled() {
    if (notes_ != nullptr) end();
  }

 private:
  /// An operand counts once however many steps have it, and without its repeats.
  VKX_COLD static std::int64_t bytes_moved(launch_list steps) {
    std::int64_t bytes = 0;
    small_vector<const view*> seen;
    for (const launch* step : steps) {
      for (std::size_t i = 0; i < step->operand_count(); ++i) {
        const view& own = step->operand(i);
        bool is_new = own.memory != nullptr;
        for (const view* other : seen) is_new = is_new && !has_same_elements(own, *other);
        if (is_new)
          bytes += static_cast<std::int64_t>(own.gathers ? own.bytes() : without_repeats(own).bytes());
        if (i >= step->outputs.size()) seen.push_back(&own);
      }
    }
    return bytes;
  }

  VKX_COLD void begin(launch_list steps) {
    run_ = notes_->run_of("cpu", describe(steps), bytes_moved(steps));
    start_ = notes_->now();
  }

  VKX_COLD void end() const {
    static std::atomic<int> threads = 0;
    static thread_local const int thread = ++threads;
    notes_->add(run_, start_, notes_->now() - start_, thread);
  }

  profile* notes_;
  profile::run run_{};
  std::int64_t start_ = 0;
};

}  // namespace vkx::detail
