// Times the commands of one batch for the profile, with timestamp queries.
#pragma once

#include <cstdint>
#include <optional>

#include "vkx/core/profile.hpp"
#include "vkx/vulkan/context.hpp"

namespace vkx::detail::vulkan {

/// Places a device's ticks on the host's clock, as if its first command began at its submission.
struct clock_anchor {
  std::uint64_t tick;
  std::int64_t nanoseconds;
};

class stopwatch {
 public:
  VKX_COLD explicit stopwatch(const context& gpu) : gpu_(gpu) {
    vk::QueryPoolCreateInfo info;
    info.queryType = vk::QueryType::eTimestamp;
    info.queryCount = capacity;
    pool_ = {gpu, "vkx timestamps", "vkCreateQueryPool",
             [&](auto* made) { return gpu.device.createQueryPool(&info, nullptr, made, gpu.calls); }};
  }

  VKX_COLD void begin(vk::CommandBuffer target) {
    runs_.clear();
    submitted_ = profile::active()->now();
    target.resetQueryPool(*pool_, 0, capacity, gpu_.calls);
  }

  bool has_room() const { return 2 * runs_.size() < capacity; }

  /// Before a command with its run, and after it without.
  VKX_COLD void mark(vk::CommandBuffer target, const profile::run* next = nullptr) {
    if (next != nullptr) runs_.push_back(*next);
    target.writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, *pool_,
                          2 * count_of(runs_) - (next != nullptr ? 2 : 1), gpu_.calls);
  }

  /// Once the batch has finished.
  VKX_COLD void report(std::optional<clock_anchor>& anchor) const {
    small_vector<std::uint64_t> ticks(2 * runs_.size());
    if (ticks.empty() ||
        gpu_.device.getQueryPoolResults(*pool_, 0, count_of(ticks), 8 * ticks.size(), ticks.data(), 8,
                                        vk::QueryResultFlagBits::e64, gpu_.calls) != vk::Result::eSuccess)
      return;
    const auto between = [&](std::uint64_t first, std::uint64_t last) {
      const std::uint64_t count = (last - first) & ~std::uint64_t{0} >> (64 - gpu_.family.timestamp_bits);
      return static_cast<std::int64_t>(static_cast<double>(count) * gpu_.can.nanoseconds_a_tick);
    };
    if (!anchor) anchor = {ticks[0], submitted_};
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      *anchor = {ticks[2 * i],
                 anchor->nanoseconds + between(anchor->tick, ticks[2 * i])};  // the counter may wrap
      profile::active()->add(runs_[i], anchor->nanoseconds, between(ticks[2 * i], ticks[2 * i + 1]));
    }
  }

 private:
  /// Two for each command of a batch, whose last dispatch may bring a copy for each of its operands.
  static constexpr std::uint32_t capacity = 2048;

  const context& gpu_;
  owned<vk::QueryPool> pool_;
  small_vector<profile::run> runs_;
  std::int64_t submitted_ = 0;
};

}  // namespace vkx::detail::vulkan
