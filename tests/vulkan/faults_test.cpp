// Makes each Vulkan call that can fail do so, one after another. Every round has a device of its own, and
// when that is destroyed the validation layer reports whatever was leaked.
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "tests/support/hook.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

struct fault {
  VkResult result = VK_SUCCESS;
  int calls_before = 0;
  bool persists = false;
  bool has_struck = false;
} planned;

bool strikes(bool is_of_queue) {
  if (planned.result == VK_SUCCESS || (planned.result == VK_ERROR_DEVICE_LOST && !is_of_queue)) return false;
  if (planned.has_struck) return planned.persists;
  return planned.has_struck = planned.calls_before-- == 0;
}

std::optional<VkDeviceSize> room;
std::map<VkDeviceMemory, VkDeviceSize> charged;

#define FAIL_INSTEAD(function, is_of_queue)                            \
  HOOK(function, [](auto call, auto... arguments) {                    \
    return strikes(is_of_queue) ? planned.result : call(arguments...); \
  })

#define FAIL_AFTER(function, is_of_queue)                                          \
  HOOK(function, [](auto call, auto... arguments) {                                \
    const VkResult result = call(arguments...);                                    \
    return result == VK_SUCCESS && strikes(is_of_queue) ? planned.result : result; \
  })

test::entry_point faulty_driver(std::string_view name, test::entry_point next) {
  FAIL_INSTEAD(vkCreateDevice, false);
  FAIL_INSTEAD(vkCreateCommandPool, false);
  FAIL_INSTEAD(vkAllocateCommandBuffers, false);
  FAIL_INSTEAD(vkCreateFence, false);
  FAIL_INSTEAD(vkCreateBuffer, false);
  FAIL_INSTEAD(vkAllocateMemory, false);
  FAIL_INSTEAD(vkBindBufferMemory2, false);
  FAIL_INSTEAD(vkMapMemory, false);
  FAIL_INSTEAD(vkCreateDescriptorSetLayout, false);
  FAIL_INSTEAD(vkCreatePipelineLayout, false);
  FAIL_INSTEAD(vkCreateDescriptorPool, false);
  FAIL_INSTEAD(vkAllocateDescriptorSets, false);
  FAIL_INSTEAD(vkCreateShaderModule, false);
  FAIL_INSTEAD(vkCreatePipelineCache, false);
  FAIL_INSTEAD(vkCreateComputePipelines, false);
  FAIL_INSTEAD(vkBeginCommandBuffer, false);
  FAIL_AFTER(vkEndCommandBuffer, false);
  FAIL_INSTEAD(vkResetFences, false);
  FAIL_INSTEAD(vkQueueSubmit, true);
  FAIL_AFTER(vkWaitForFences, true);
  return next;
}

test::entry_point small_heap(std::string_view name, test::entry_point next) {
  HOOK(vkAllocateMemory, [](auto call, auto device, const auto* info, const auto* allocator, auto* made) {
    if (room && info->allocationSize > *room) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkResult result = call(device, info, allocator, made);
    if (room) *room -= charged[*made] = info->allocationSize;
    return result;
  });
  HOOK(vkFreeMemory, [](auto call, auto device, auto memory, const auto* allocator) {
    if (room) *room += std::exchange(charged[memory], 0);
    call(device, memory, allocator);
  });
  return next;
}

const bool is_hooked = test::add_hooks(faulty_driver) && test::add_hooks(small_heap);

/// Opens a device, and uploads, computes, copies and reads. Each step goes through `attempt`.
void use_a_device(const std::function<void(const std::function<void()>&)>& attempt) {
  std::optional<vkx::device> dev;
  tensor<float> x;
  tensor<float> y;
  std::vector<float> read;
  attempt([&] { dev = test::fresh_device(); });
  attempt([&] { x = vkx::from_host({1.0F, 2.0F}, *dev); });
  attempt([&] { y = x + 10; });
  for (int i = 0; i < 260; ++i) attempt([&] { x += 1; });  // more than a batch
  attempt([&] { read = x.to_vector(); });
  CHECK(read == std::vector<float>{261, 262});
  attempt([&] { x.assign(y); });
  attempt([&] { dev->synchronize(); });
  attempt([&] { read = x.to_vector(); });
  CHECK(read == std::vector<float>{11, 12});
}

/// Calls `round` with the fault at the first call, then at the second, and so on.
/// Returns how many there were.
int at_each_call(VkResult result, bool persists, const std::function<void()>& round) {
  for (int call = 0;; ++call) {
    CAPTURE(call);
    planned = {result, call, persists};
    round();
    if (!std::exchange(planned, {}).has_struck) return call;
  }
}

}  // namespace

TEST_CASE("an open device rides out any one call that runs out of memory") {
  const int calls = at_each_call(VK_ERROR_OUT_OF_HOST_MEMORY, false, [] {
    bool is_open = false;
    use_a_device([&](const auto& step) {
      try {
        step();
      } catch (const vkx::out_of_memory&) {
        REQUIRE_FALSE(is_open);
        step();
      }
      is_open = true;
    });
  });
  CHECK_GT(calls, 30);
}

TEST_CASE("when memory stays short, a step throws and changes nothing, and works once there is room") {
  int thrown = 0;
  at_each_call(VK_ERROR_OUT_OF_DEVICE_MEMORY, true, [&] {
    use_a_device([&](const auto& step) {
      try {
        step();
      } catch (const vkx::out_of_memory&) {
        ++thrown;
        planned.persists = false;
        step();
      }
    });
  });
  CHECK_GT(thrown, 30);
}

TEST_CASE("out of memory frees the pools and tries again") {
  constexpr std::int64_t mebibyte = 1 << 20;
  const vkx::device dev = test::fresh_device();
  const tensor<float> kept = vkx::from_host({1.0F, 2.0F}, dev) + 1;
  const auto use = [&](std::int64_t bytes) {
    auto made = vkx::empty<float>({bytes / 4}, dev);
    made.slice(vkx::range{0, 2}).assign(kept);
    return made;
  };
  room = 250 * mebibyte;
  use(200 * mebibyte);  // dropped with its work still queued
  use(90 * mebibyte);   // too small to be given the first one's block
  const auto large = use(240 * mebibyte);
  CHECK_REFUSES(use(70 * mebibyte), vkx::out_of_memory, "has no room for 73400320 bytes");
  const auto rest_of_first_block = use(63 * mebibyte);
  const auto in_a_small_block = use(8 * mebibyte);
  CHECK_VALUES(kept + large.slice(1) + in_a_small_block.slice(0), 7, 8);
  room.reset();
}

TEST_CASE("a lost device throws at every later use") {
  const int calls = at_each_call(VK_ERROR_DEVICE_LOST, false, [] {
    const vkx::device dev = test::fresh_device();
    const auto x = vkx::empty<float>({1 << 20}, dev);
    const std::string first = test::message_of<vkx::device_error>([&] {
      for (int i = 0; i < 12; ++i) {
        x.assign(x.clone());
        dev.synchronize();
      }
    });
    if (!planned.has_struck) return;
    CHECK_MESSAGE(first.find("is lost") != std::string::npos, first);
    CHECK_REFUSES(x.to_vector(), vkx::device_error, "is lost");
    CHECK_REFUSES(x += 1, vkx::device_error, "is lost");
    CHECK_REFUSES(vkx::empty_like(x), vkx::device_error, "is lost");
    CHECK_REFUSES(dev.synchronize(), vkx::device_error, "is lost");
  });
  CHECK_GE(calls, 24);
}

TEST_CASE("threads that wait for a lost device all wake") {
  static std::mutex guard;  // a wait runs outside vkx's lock, beside submissions
  static int waits = 0;
  test::add_hooks([](std::string_view name, test::entry_point next) {
    HOOK(vkWaitForFences, [](auto call, auto... arguments) {
      const VkResult result = call(arguments...);
      const std::lock_guard lock(guard);
      return result == VK_SUCCESS && ++waits == 20 ? VK_ERROR_DEVICE_LOST : result;
    });
    return next;
  });
  const vkx::device dev = test::fresh_device();
  std::atomic<int> told = 0;
  std::vector<std::thread> threads(8);
  for (std::thread& each : threads) {
    each = std::thread([&] {
      const std::string message = test::message_of<vkx::device_error>([&] {
        for (const auto x = vkx::empty<float>({1 << 20}, dev); true; dev.synchronize()) x.assign(x.clone());
      });
      told += message.find("is lost") != std::string::npos ? 1 : 0;
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK_EQ(told, 8);
}
