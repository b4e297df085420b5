// Proves that the other tests would hear of a missing barrier, and that their staging switch works.
#include <doctest/doctest.h>

#include "vkx/vulkan/device_memory.hpp"

using namespace vkx::detail;
using namespace vkx::detail::vulkan;

TEST_CASE("the validation layer reports a missing barrier") {
  static int hazards = 0;
  settings_for_vulkan.on_validation_message = [](const char* message) {
    hazards += std::string_view(message).find("SYNC-HAZARD") != std::string_view::npos ? 1 : 0;
  };
  settings_for_vulkan.forces_staging = true;
  static const auto* const owner = new instance(settings_for_vulkan);
  static const auto* const gpu = new context(*owner, owner->physical_devices().at(0), settings_for_vulkan);
  command_queue queue(*gpu);
  device_memory memory(*gpu, queue);
  lease a = memory.take(memory_role::tensors, 64);
  lease b = memory.take(memory_role::tensors, 64);
  CHECK(a.place.mapped() == nullptr);

  memory.copy(b, 0, a, 0, 64);
  memory.copy(a, 0, b, 0, 64);
  CHECK_EQ(hazards, 0);
  a.used = b.used = {};  // the tracker forgets, and leaves the next barrier out
  memory.copy(b, 0, a, 0, 64);
  CHECK_GT(hazards, 0);
  queue.wait_for_all();
}
