// A Vulkan application lets vkx tone-map an sRGB image in place, between two submissions of its own. Nothing
// is copied for vkx, and the host waits only once, at the end.
#define DOCTEST_CONFIG_IMPLEMENT
#define VULKAN_HPP_NO_CONSTRUCTORS  // the application's own choice; vkx works with any
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <span>
#include <vkx/vkx.hpp>
#include <vkx/vulkan/interop.hpp>
#include <vulkan/vulkan_raii.hpp>

#include "tone_curve.hpp"

using example::exposure;

namespace {

constexpr std::int64_t height = 360;
constexpr std::int64_t width = 640;
constexpr vk::DeviceSize image_bytes = height * width * 4;

double tone_mapped_on_the_host(double byte) {
  const double encoded = byte / 255;
  const double light =
      exposure * (encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
  const double mapped = light * (1 + light / (exposure * exposure)) / (1 + light);
  return 255 * (mapped <= 0.0031308 ? 12.92 * mapped : 1.055 * std::pow(mapped, 1 / 2.4) - 0.055);
}

/// What any Vulkan application has already. It knows nothing of vkx.
struct application {
  static constexpr vk::ApplicationInfo about{.apiVersion = VK_API_VERSION_1_2};
  static constexpr vk::PhysicalDeviceVulkan12Features features{.timelineSemaphore = VK_TRUE};
  static constexpr vk::SemaphoreTypeCreateInfo counting{.semaphoreType = vk::SemaphoreType::eTimeline};
  static constexpr float priority = 1;

  vk::raii::Context loader;
  vk::raii::Instance instance{loader, {.pApplicationInfo = &about}};
  vk::raii::PhysicalDevice gpu = instance.enumeratePhysicalDevices().at(0);
  std::uint32_t family = compute_family();
  vk::DeviceQueueCreateInfo one_queue{
      .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
  vk::raii::Device device{gpu,
                          {.pNext = &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &one_queue}};
  vk::raii::Queue queue{device, family, 0};
  vk::raii::CommandPool pool{device, {.queueFamilyIndex = family}};
  vk::raii::Semaphore timeline{device, {.pNext = &counting}};

  struct buffer {
    vk::raii::DeviceMemory memory;
    vk::raii::Buffer handle;
  };

  std::uint32_t compute_family() const {
    const auto families = gpu.getQueueFamilyProperties();
    std::uint32_t found = 0;
    while (!(families.at(found).queueFlags & vk::QueueFlagBits::eCompute)) ++found;
    return found;
  }

  buffer make_buffer(vk::BufferUsageFlags usage, vk::MemoryPropertyFlags wanted) const {
    vk::raii::Buffer handle(device, {.size = image_bytes, .usage = usage});
    const vk::MemoryRequirements needs = handle.getMemoryRequirements();
    const auto types = gpu.getMemoryProperties().memoryTypes;
    std::uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1U) == 0 || (types.at(type).propertyFlags & wanted) != wanted)
      ++type;
    vk::raii::DeviceMemory memory(device, {.allocationSize = needs.size, .memoryTypeIndex = type});
    handle.bindMemory(*memory, 0);
    return {std::move(memory), std::move(handle)};
  }

  /// Once the timeline reaches `after`, copies a whole buffer, and then moves the timeline on by one.
  vk::raii::CommandBuffer submit_copy(const buffer& from, const buffer& to, std::uint64_t after) const {
    auto commands =
        std::move(device.allocateCommandBuffers({.commandPool = *pool, .commandBufferCount = 1})[0]);
    commands.begin({});
    commands.copyBuffer(*from.handle, *to.handle, vk::BufferCopy{.size = image_bytes});
    const vk::MemoryBarrier for_the_host{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                         .dstAccessMask = vk::AccessFlagBits::eHostRead};
    const vk::PipelineStageFlags transfer = vk::PipelineStageFlagBits::eTransfer;
    commands.pipelineBarrier(transfer, vk::PipelineStageFlagBits::eHost, {}, for_the_host, {}, {});
    commands.end();
    const std::uint64_t done = after + 1;
    const auto values =
        vk::TimelineSemaphoreSubmitInfo().setWaitSemaphoreValues(after).setSignalSemaphoreValues(done);
    queue.submit(vk::SubmitInfo{.pNext = &values}
                     .setWaitSemaphores(*timeline)
                     .setWaitDstStageMask(transfer)
                     .setCommandBuffers(*commands)
                     .setSignalSemaphores(*timeline));
    return commands;
  }
};

}  // namespace

TEST_CASE("an image is tone-mapped in the application's buffer") {
  using memory = vk::MemoryPropertyFlagBits;
  const application app;
  const vk::BufferUsageFlags usage(vkx::interop::required_usage);
  const application::buffer image = app.make_buffer(usage, memory::eDeviceLocal);
  const application::buffer window = app.make_buffer(usage, memory::eHostVisible | memory::eHostCoherent);
  const std::span pixels(static_cast<std::uint8_t*>(window.memory.mapMemory(0, image_bytes)), image_bytes);
  const auto original = [](std::size_t at) { return static_cast<std::uint8_t>(at % 257); };
  for (std::size_t at = 0; at < pixels.size(); ++at) pixels[at] = original(at);

  const vkx::device dev = vkx::interop::adopt({
      .get_instance_proc_addr = app.loader.getDispatcher()->vkGetInstanceProcAddr,
      .instance = *app.instance,
      .api_version = application::about.apiVersion,
      .physical_device = *app.gpu,
      .device = *app.device,
      .features = {.timeline_semaphore = true},
      .queue = *app.queue,
      .queue_family = app.family,
  });
  const auto rgba = vkx::interop::wrap<std::uint8_t>(
      {*image.handle, image_bytes, vkx::interop::required_usage}, {height, width, 4}, dev);

  const auto drawing = app.submit_copy(window, image, 0);  // stands for rendering, and signals 1
  vkx::interop::run_after(dev, *app.timeline, 1);
  rgba.assign(example::tone_mapped(rgba));
  vkx::interop::signal(dev, *app.timeline, 2);
  const auto showing = app.submit_copy(image, window, 2);  // stands for presenting
  app.queue.waitIdle();

  double worst = 0;
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const double exact = at % 4 == 3 ? original(at) : tone_mapped_on_the_host(original(at));
    worst = std::max(worst, std::abs(pixels[at] - exact));
  }
  std::cout << width << " x " << height << " pixels on " << dev << " in " << dev.stats().dispatches
            << " dispatch; the worst is " << worst << " of a level from the exact value\n";
  CHECK_LT(worst, 0.501);
  CHECK_EQ(dev.stats().dispatches, 1);
}

int main() {
  doctest::Context tests;
  tests.setOption("minimal", true);
  return tests.run();
}
