// Registers each workload under "workload/contender", so that the report can set contenders side by side.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vkx/vkx.hpp>

namespace bench {

/// One timed run. Whatever it needs lives in its captures, and is made before the clock starts.
using runner = std::function<void()>;

/// `bytes` is the least that the workload has to move.
void add(const std::string& workload, const std::string& contender, std::int64_t bytes,
         std::function<runner()> prepare);

/// Adds vkx once for each device. The time includes waiting for the device.
void add_vkx(const std::string& workload, std::int64_t bytes,
             const std::function<runner(const vkx::device&)>& prepare);

/// Normally distributed values. Every contender gets the same ones, in the same kind of memory.
vkx::tensor<float> data(const vkx::shape& extents, unsigned seed, const vkx::device& dev = vkx::cpu());

/// Calls `part(first, count)` on equal shares of [0, size), on the threads that vkx uses.
void on_threads(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& part);

/// A static one of these lists a file's workloads, once main has started.
struct suite {
  explicit suite(void (*add_workloads)());
};

/// `VKX_BENCH_SCALE` multiplies every workload's elements.
inline const std::int64_t scale =
    std::getenv("VKX_BENCH_SCALE") == nullptr ? 1 : std::stoi(std::getenv("VKX_BENCH_SCALE"));
inline const std::int64_t large = scale << 24;
inline constexpr std::int64_t side = 4096;

}  // namespace bench
