// What vkx asks of the driver, and when. The driver here starts a batch only once the host waits for it, so
// that whatever relies on a device being quick gives wrong values.
#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "tests/support/hook.hpp"
#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

struct held_batch {
  VkQueue queue;
  VkCommandBuffer commands;
  VkFence fence;
};

/// Only one thread at a time gets here: vkx's lock and the cases below see to that.
struct observed {
  std::deque<held_batch> held;
  std::size_t most_held = 0;
  std::string commands;  // a letter for each, and | for a barrier that holds later ones back
  int waits = 0;
  int objects_made = 0;
  std::map<VkDeviceMemory, VkDeviceSize> memories;
  VkDeviceSize most_bytes = 0;
  std::set<VkObjectType> named;
  std::string label;
  std::function<void()> before_wait;
} seen;

PFN_vkQueueSubmit really_submit = nullptr;

void start_batches_up_to(VkFence fence) {
  while (std::ranges::count(seen.held, fence, &held_batch::fence) > 0) {
    const held_batch next = seen.held.front();
    seen.held.pop_front();
    VkSubmitInfo info{};
    info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    info.commandBufferCount = 1;
    info.pCommandBuffers = &next.commands;
    REQUIRE_EQ(really_submit(next.queue, 1, &info, next.fence), VK_SUCCESS);
  }
}

test::entry_point slow_driver(std::string_view name, test::entry_point next) {
  HOOK(vkQueueSubmit, [](auto call, auto queue, auto /*count*/, const auto* info, auto fence) {
    really_submit = call;
    seen.held.push_back({queue, info->pCommandBuffers[0], fence});
    seen.most_held = std::max(seen.most_held, seen.held.size());
    return VK_SUCCESS;
  });
  HOOK(vkWaitForFences, [](auto call, auto device, auto count, const auto* fences, auto all, auto timeout) {
    if (timeout == 0) return VK_TIMEOUT;
    ++seen.waits;
    if (seen.before_wait) std::exchange(seen.before_wait, {})();
    start_batches_up_to(fences[0]);
    return call(device, count, fences, all, timeout);
  });
  return next;
}

#define NOTE(function, statement)                   \
  HOOK(function, [](auto call, auto... arguments) { \
    statement;                                      \
    return call(arguments...);                      \
  })

test::entry_point take_notes(std::string_view name, test::entry_point next) {
  NOTE(vkCmdDispatch, seen.commands += 'D');
  NOTE(vkCmdCopyBuffer, seen.commands += 'C');
  NOTE(vkCmdFillBuffer, seen.commands += 'F');
  HOOK(vkCmdPipelineBarrier, [](auto call, auto commands, auto before, auto after, auto... rest) {
    seen.commands += after == VK_PIPELINE_STAGE_HOST_BIT ? 'H' : '|';
    call(commands, before, after, rest...);
  });
  NOTE(vkCreateBuffer, ++seen.objects_made);
  NOTE(vkCreateFence, ++seen.objects_made);
  NOTE(vkCreateShaderModule, ++seen.objects_made);
  NOTE(vkCreateComputePipelines, ++seen.objects_made);
  NOTE(vkCreateDescriptorPool, ++seen.objects_made);
  NOTE(vkAllocateDescriptorSets, ++seen.objects_made);
  NOTE(vkAllocateCommandBuffers, ++seen.objects_made);
  HOOK(vkAllocateMemory, [](auto call, auto device, const auto* info, const auto* allocator, auto* made) {
    const VkResult result = call(device, info, allocator, made);
    ++seen.objects_made;
    seen.memories[*made] = info->allocationSize;
    VkDeviceSize bytes = 0;
    for (const auto& each : seen.memories) bytes += each.second;
    seen.most_bytes = std::max(seen.most_bytes, bytes);
    return result;
  });
  HOOK(vkFreeMemory, [](auto call, auto device, auto memory, const auto* allocator) {
    seen.memories.erase(memory);
    call(device, memory, allocator);
  });
  HOOK(vkSetDebugUtilsObjectNameEXT, [](auto call, auto device, const auto* info) {
    if (std::string_view(info->pObjectName).starts_with("vkx ")) seen.named.insert(info->objectType);
    return call(device, info);
  });
  HOOK(vkCmdBeginDebugUtilsLabelEXT, [](auto call, auto commands, const auto* label) {
    seen.label = label->pLabelName;
    call(commands, label);
  });
  return next;
}

const bool is_hooked = test::add_hooks(slow_driver) && test::add_hooks(take_notes);

struct slow_device {
  slow_device() {
    vkx::eval(x + 1);  // the first shader brings the probe
    settle();
  }

  void settle() const {
    dev.synchronize();
    seen.commands.clear();
    seen.most_held = seen.most_bytes = 0;
    seen.waits = seen.objects_made = 0;
  }

  std::string commands_of(const std::function<void()>& work) const {
    static_cast<void>(x.clone().clone());  // the barrier between these two settles all earlier debts
    settle();
    work();
    dev.synchronize();
    return seen.commands;
  }

  tensor<float> filled(float value, std::int64_t count = 1000) const {
    return vkx::full<float>({count}, value, dev);
  }

  const vkx::device dev = test::fresh_device();
  const tensor<float> x = filled(1);
  const tensor<float> y = filled(2);
  const tensor<float> z = filled(3);
};

constexpr int batch = 256;  // commands
constexpr std::int64_t large = 1 << 20;
constexpr std::int64_t huge =
    8 * large;  // an idle device of any kind gets a command on this many floats at once

}  // namespace

TEST_CASE_FIXTURE(slow_device, "barriers lie between the commands that conflict, and before the host reads") {
  const auto two_steps = [&](const auto& a, const auto& from_a, const auto& b, const auto& from_b) {
    return commands_of([&] {
      a.assign(from_a + 1);
      b.assign(from_b + 1);
    });
  };
  CHECK_EQ(two_steps(y, x, z, x), "DDH");
  CHECK_EQ(two_steps(y, x, z, y), "D|DH");  // read after write
  CHECK_EQ(two_steps(y, x, x, z), "D|DH");  // write after read
  CHECK_EQ(two_steps(y, x, y, z), "D|DH");  // write after write
  CHECK_EQ(two_steps(x, x, x, x), "D|DH");
  CHECK_EQ(commands_of([&] { z.assign((x + 1).clone()); }), "D|CH");

  const tensor<float> wide = filled(0, huge);
  CHECK_EQ(two_steps(wide, wide, wide, wide), "DH|DH");  // from one batch to the next
}

TEST_CASE_FIXTURE(slow_device, "batches grow while the device is busy") {
  const tensor<float> wide = filled(0, large);
  const std::string adds = commands_of([&] {
    for (int i = 0; i < 100; ++i) wide += 1;
  });
  CHECK_EQ(std::ranges::count(adds, 'D'), 100);
  CHECK_LE(std::ranges::count(adds, 'H'), 6);

  const tensor<float> matrix = vkx::eye<float>(1024, dev);
  CHECK_LE(std::ranges::count(commands_of([&] { CHECK_EQ(vkx::det(matrix).item(), 1); }), 'H'), 8);
}

TEST_CASE_FIXTURE(slow_device, "a value that is one word repeated takes a fill command") {
  CHECK_EQ(commands_of([&] { vkx::zeros<std::complex<double>>({5}, dev); }), "FH");
  CHECK_EQ(commands_of([&] { vkx::full<std::int8_t>({5}, -3, dev); }), "FH");
  CHECK_VALUES(vkx::full<std::int8_t>({5}, -3, dev), -3, -3, -3, -3, -3);
  CHECK_VALUES(vkx::full<double>({2}, 0.1, dev), 0.1, 0.1);
}

TEST_CASE_FIXTURE(slow_device, "reading after take waits once") {
  const auto places = vkx::zeros<int>({1000}, dev);
  settle();
  CHECK_EQ(vkx::take(y, places, 0).to_vector()[999], 2);
  CHECK_EQ(seen.waits, 1);
}

TEST_CASE_FIXTURE(slow_device, "memory that queued work still reads is not used again") {
  std::vector<tensor<float>> results(1200);
  for (int i = 0; i < 1200; ++i) results.begin()[i] = vkx::from_host({static_cast<float>(i)}, dev) + 1;
  int wrong = 0;
  for (int i = 0; i < 1200; ++i) wrong += results.begin()[i].item() != static_cast<float>(i + 1) ? 1 : 0;
  CHECK_EQ(wrong, 0);
}

TEST_CASE_FIXTURE(slow_device, "a host that runs ahead is held back at four batches") {
  for (int i = 0; i < 5 * batch - 1; ++i) x += 1;
  CHECK_EQ(seen.waits, 0);
  for (int i = 0; i < 3 * batch + 1; ++i) x += 1;
  CHECK_EQ(seen.waits, 4);
  CHECK_EQ(seen.most_held, 4);
  CHECK_EQ(x.slice(0).item(), 1 + 8 * batch);
}

TEST_CASE_FIXTURE(slow_device, "large temporaries in small commands do not pile up") {
  for (int i = 0; i < 40; ++i) vkx::empty<float>({100 * large / 4}, dev).slice(0).assign(x.slice(0) + 1);
  CHECK_LE(seen.most_bytes, (64 + 16 + 4 * 100) << 20);
}

TEST_CASE_FIXTURE(slow_device, "a read waits only for the work that wrote its values") {
  const tensor<float> first = filled(5, huge);
  const tensor<float> busy = filled(6, huge);
  const bool is_mapped = commands_of([&] { static_cast<void>((x + 1).to_vector()); }) == "DH";
  first += 1;
  busy += 1;
  CHECK_EQ(first.slice(0).item(), 6);
  CHECK_EQ(seen.held.size(), is_mapped ? 1 : 0);  // a staging copy queues behind the rest
}

TEST_CASE_FIXTURE(slow_device, "an upload waits for earlier work neither on the host nor on the device") {
  const std::vector<float> values(12 * large, 7);  // six staging chunks
  const tensor<float> busy = filled(0, huge);
  settle();
  busy += 1;
  const tensor<float> uploaded = vkx::from_host(values, dev);
  CHECK_EQ(seen.waits, 0);
  const std::string started = seen.commands.substr(seen.commands.find('D'));
  CHECK_MESSAGE(started.find('|') == std::string::npos, started);
  CHECK(uploaded.to_vector() == values);
}

TEST_CASE_FIXTURE(slow_device, "while one thread waits for the device, another can use it") {
  y.assign(x + 1);
  std::promise<tensor<float>> promised;
  std::future<tensor<float>> made = promised.get_future();
  std::future_status status{};
  std::thread other;
  seen.before_wait = [&] {
    other = std::thread([&] { promised.set_value(z + 1); });
    status = made.wait_for(std::chrono::minutes(1));
  };
  dev.synchronize();
  other.join();
  CHECK(status == std::future_status::ready);
  CHECK_EQ(made.get().slice(0).item(), 4);
}

TEST_CASE_FIXTURE(slow_device, "a warm evaluation makes no Vulkan object") {
  const auto work = [&](float scalar) {
    for (int i = 0; i < 600; ++i) z.assign(tensor<float>(x + scalar) + scalar);
    for (const std::int64_t count : {70 * large, 20 * large}) {  // each too large for the other's block
      vkx::empty<float>({count}, dev).slice(0).assign(x.slice(0) + 1);
      dev.synchronize();
    }
    return vkx::sum(z + vkx::from_host({scalar}, dev)).item();
  };
  work(1);
  work(2);
  CHECK_GT(seen.objects_made, 0);
  settle();
  CHECK_EQ(work(3), 10'000);
  CHECK_EQ(seen.objects_made, 0);
}

TEST_CASE_FIXTURE(slow_device, "objects and dispatches have names") {
  commands_of([&] { x += 1; });
  CHECK(seen.label.starts_with("vkx kernel "));
  for (const VkObjectType type :
       {VK_OBJECT_TYPE_BUFFER, VK_OBJECT_TYPE_DEVICE_MEMORY, VK_OBJECT_TYPE_PIPELINE,
        VK_OBJECT_TYPE_SHADER_MODULE, VK_OBJECT_TYPE_COMMAND_BUFFER}) {
    CHECK(seen.named.contains(type));
  }
}
