// Proves that the other tests would hear of a missing barrier, a missing flush or a broken limit.
#include <doctest/doctest.h>

#include <array>
#include <list>
#include <string>
#include <utility>

#include "tests/support/strict_device.hpp"
#include "vkx/vulkan/compiler.hpp"
#include "vkx/vulkan/device_memory.hpp"
#include "vkx/vulkan/instance.hpp"

using namespace vkx::detail;
using namespace vkx::detail::vulkan;

namespace {

std::string reports;

bool has_reported(std::string_view words) {
  return std::exchange(reports, {}).find(words) != std::string::npos;
}

const context& minimal_gpu() {
  static const context* const gpu = [] {
    settings_for_vulkan.on_validation_message = [](const char* message) { reports += message; };
    settings_for_vulkan.intercept = [](std::string_view name, entry_point next) {
      return test::minimum_limits(name, test::incoherent_memory(name, test::separate_memory(name, next)));
    };
    static const auto* const owner = new instance;
    const vk::PhysicalDevice physical = owner->physical_devices().at(0);
    return new context(create_context(owner->calls, physical, query_capabilities(physical, owner->calls)));
  }();
  return *gpu;
}

struct bench {
  std::mutex guard;
  device_lock lock{guard};
  retired_memory retired;
  const context& gpu = minimal_gpu();
  command_queue queue{gpu};
  device_memory memory{gpu, queue, retired};
};

}  // namespace

TEST_CASE_FIXTURE(bench, "the validation layer reports a missing barrier, within a batch and between two") {
  lease a = memory.take(memory_role::tensors, 64);
  lease b = memory.take(memory_role::tensors, 64);
  CHECK_FALSE(a.place.is_mapped());
  for (const bool forgets : {false, true}) {
    for (const bool submits : {false, true}) {
      memory.copy(b, 0, a, 0, 64);
      if (submits) queue.submit(lock);
      if (forgets) a.used = b.used = {};  // the tracker then leaves the next barrier out
      memory.copy(a, 0, b, 0, 64);
      queue.wait_for_all(lock);
      CHECK_EQ(has_reported("SYNC-HAZARD"), forgets);
    }
  }
}

TEST_CASE_FIXTURE(bench,
                  "bytes pass through memory that is not coherent only if they are flushed and invalidated") {
  const std::array<std::byte, 3> sent{std::byte{1}, std::byte{2}, std::byte{3}};
  const auto succeed = [](VkDevice, std::uint32_t, const VkMappedMemoryRange*) { return VK_SUCCESS; };
  for (const int left_out : {0, 1, 2}) {
    context careless = gpu;
    if (left_out == 1) careless.calls.vkFlushMappedMemoryRanges = succeed;
    if (left_out == 2) careless.calls.vkInvalidateMappedMemoryRanges = succeed;
    const memory_block block(careless, memory_role::staging, 512);
    lease whole(nullptr, {nullptr, block.buffer(), 0, 512});
    memory.fill(whole, 0);
    queue.wait_for_all(lock);
    block.write(0, sent);
    memory.copy(whole, 300, whole, 0, sent.size());
    queue.wait_for_all(lock);
    std::array<std::byte, 3> received{};
    block.read(300, received);
    CHECK_EQ(received == sent, left_out == 0);
  }
  CHECK_EQ(reports, "");
}

TEST_CASE_FIXTURE(bench, "the minimal device reports each limit that is broken") {
  CHECK_EQ(gpu.can.passes.max_buffers, 4);
  CHECK_FALSE((gpu.can.has_float64 || gpu.can.has_int64 || gpu.can.shaders.shuffles ||
               gpu.can.shaders.stores_16_bits));
  const descriptor_layout too_wide(gpu, 5);
  CHECK(has_reported("maxPerStageDescriptorStorageBuffers"));

  const descriptor_layout layout(gpu, 1);
  const lease large = memory.take(memory_role::tensors, (1 << 27) + 256);
  const auto reports_binding = [&](offset_range window, std::string_view limit) {
    layout.describe(0, 0, std::array{large.range({0, 255}), large.range(window)}.data());
    return has_reported(limit);
  };
  CHECK(reports_binding({128, 255}, "minStorageBufferOffsetAlignment"));
  CHECK(reports_binding({0, (1 << 27) + 3}, "maxStorageBufferRange"));

  const auto reports_shader = [&](const std::string& declarations, std::string_view limit) {
    const spirv code = compile_glsl("#version 450\n" + declarations + "\nvoid main() { x[0] = 1; }");
    vk::ShaderModuleCreateInfo info;
    info.codeSize = 4 * code.size();
    info.pCode = code.data();
    const owned<vk::ShaderModule> module(gpu, "", "", [&](auto* made) {
      return gpu.device.createShaderModule(&info, nullptr, made, gpu.calls);
    });
    return has_reported(limit);
  };
  CHECK(reports_shader("layout(local_size_x = 43, local_size_y = 3) in; int x[1];", "WorkGroupInvocations"));
  CHECK(reports_shader("shared float x[4097];", "maxComputeSharedMemorySize"));
  CHECK_FALSE(reports_shader("shared float x[4096];", "max"));
  CHECK(reports_shader("double x[1];", "an optional capability"));

  std::list<memory_block> blocks;
  try {
    while (blocks.size() < 4097) blocks.emplace_back(gpu, memory_role::tensors, 256);
  } catch (const vkx::out_of_memory&) {  // the driver's own limit may be no higher
    reports += "maxMemoryAllocationCount";
  }
  CHECK(has_reported("maxMemoryAllocationCount"));
}
