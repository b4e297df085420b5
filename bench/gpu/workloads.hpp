// What the GPU benchmark times.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

namespace bench::gpu {

/// Gives the device one run's work, and does not wait for it.
using runner = std::function<void()>;

struct contender {
  std::string name;
  runner run;
};

struct workload {
  std::string name;
  std::int64_t bytes;  ///< The least that it has to move.
  /// Makes the data, which the contenders share. vkx comes first.
  std::function<std::vector<contender>()> prepare;
};

/// On `side` x `side` floats of the default device. The first is the device's own copy.
std::vector<workload> workloads(std::int64_t side);

}  // namespace bench::gpu
