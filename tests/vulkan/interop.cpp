// vkx on an application's device: header-only, and under the Vulkan-Hpp settings that take the most away.
#undef VKX_COMPILED  // the linter defines it for every file
#define VK_NO_PROTOTYPES
#define VULKAN_HPP_NAMESPACE own_vk
#define VULKAN_HPP_DISABLE_ENHANCED_MODE
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_DEFAULT_DISPATCHER
#define VULKAN_HPP_NO_EXCEPTIONS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_TO_STRING
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <vkx/vulkan/interop.hpp>

#include "tests/support/test.hpp"

namespace interop = vkx::interop;
using vkx::tensor;

namespace {

std::string reports;

/// For its validation layer; what the application makes on it, vkx knows nothing of.
const vkx::detail::vulkan::instance& validated_instance() {
  setenv("VKX_CACHE_DIR", "", 1);
  setenv("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT", 0);
  vkx::detail::settings_for_vulkan.on_validation_message = [](const char* message) { reports += message; };
  static const auto* const made = new vkx::detail::vulkan::instance;
  return *made;
}

#define CALL(function) \
  reinterpret_cast<PFN_##function>(given.get_instance_proc_addr(given.instance, #function))

class application {
 public:
  application() {
    const auto& instance = validated_instance();
    given = {vkx::detail::vulkan::open_loader(), instance.handle, VK_API_VERSION_1_2,
             instance.physical_devices().at(0)};
    given.features.timeline_semaphore = true;
    given.queue_family =
        vkx::detail::vulkan::compute_families(given.physical_device, instance.calls).at(0).index;
    const float priority = 1;
    const own_vk::DeviceQueueCreateInfo queue{
        .queueFamilyIndex = given.queue_family, .queueCount = 1, .pQueuePriorities = &priority};
    const own_vk::PhysicalDeviceVulkan12Features features{.timelineSemaphore = VK_TRUE};
    const VkDeviceCreateInfo info =
        own_vk::DeviceCreateInfo{.pNext = &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    REQUIRE_EQ(CALL(vkCreateDevice)(given.physical_device, &info, nullptr, &given.device), VK_SUCCESS);
    CALL(vkGetDeviceQueue)(given.device, given.queue_family, 0, &given.queue);
    const own_vk::SemaphoreTypeCreateInfo counting{.semaphoreType = own_vk::SemaphoreType::eTimeline};
    const VkSemaphoreCreateInfo semaphore = own_vk::SemaphoreCreateInfo{.pNext = &counting};
    for (VkSemaphore* each : {&ready, &done})
      CALL(vkCreateSemaphore)(given.device, &semaphore, nullptr, each);
  }

  /// The layer reports anything that vkx has left on the device, or has destroyed in the application's place.
  ~application() {
    for (VkSemaphore each : {ready, done}) CALL(vkDestroySemaphore)(given.device, each, nullptr);
    for (VkBuffer each : buffers_) CALL(vkDestroyBuffer)(given.device, each, nullptr);
    for (VkDeviceMemory each : memories_) CALL(vkFreeMemory)(given.device, each, nullptr);
    CALL(vkDestroyDevice)(given.device, nullptr);
    CHECK_EQ(std::exchange(reports, {}), "");
  }

  template <class T>
  struct mapped_buffer : interop::application_buffer {
    T* values;
  };

  template <class T>
  mapped_buffer<T> make_buffer(const std::vector<T>& values) {
    const VkBufferCreateInfo info = own_vk::BufferCreateInfo{
        .size = values.size() * sizeof(T), .usage = own_vk::BufferUsageFlags(interop::required_usage)};
    VkBuffer& buffer = buffers_.emplace_back();
    CALL(vkCreateBuffer)(given.device, &info, nullptr, &buffer);
    VkMemoryRequirements needs{};
    VkPhysicalDeviceMemoryProperties offered{};
    CALL(vkGetBufferMemoryRequirements)(given.device, buffer, &needs);
    CALL(vkGetPhysicalDeviceMemoryProperties)(given.physical_device, &offered);
    VkMemoryAllocateInfo request = own_vk::MemoryAllocateInfo{.allocationSize = needs.size};
    while ((offered.memoryTypes[request.memoryTypeIndex].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
      ++request.memoryTypeIndex;
    VkDeviceMemory& memory = memories_.emplace_back();
    CALL(vkAllocateMemory)(given.device, &request, nullptr, &memory);
    CALL(vkBindBufferMemory)(given.device, buffer, memory, 0);
    void* mapped = nullptr;
    CALL(vkMapMemory)(given.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    std::ranges::copy(values, static_cast<T*>(mapped));
    return {{buffer, info.size, info.usage}, static_cast<T*>(mapped)};
  }

  void signal_ready() const {
    const VkSemaphoreSignalInfo info = own_vk::SemaphoreSignalInfo{.semaphore = ready, .value = 1};
    CALL(vkSignalSemaphore)(given.device, &info);
  }

  bool is_done_within(std::uint64_t nanoseconds) const {
    const own_vk::Semaphore awaited = done;
    const std::uint64_t value = 1;
    const VkSemaphoreWaitInfo info =
        own_vk::SemaphoreWaitInfo{.semaphoreCount = 1, .pSemaphores = &awaited, .pValues = &value};
    return CALL(vkWaitSemaphores)(given.device, &info, nanoseconds) == VK_SUCCESS;
  }

  interop::application_device given;
  VkSemaphore ready = VK_NULL_HANDLE;
  VkSemaphore done = VK_NULL_HANDLE;

 private:
  std::vector<VkBuffer> buffers_;
  std::vector<VkDeviceMemory> memories_;
};

}  // namespace

TEST_CASE_FIXTURE(application, "work waits for the application's semaphore, and signals its other one") {
  const vkx::device dev = interop::adopt(given);
  const auto buffer = make_buffer<float>({0, 0, 0});
  const auto x = interop::wrap<float>(buffer, {3}, dev);
  x += 1;
  dev.synchronize();

  auto lent = vkx::empty<float>({3}, dev);
  const VkDeviceSize lent_offset = interop::buffer_of(lent).offset;
  interop::run_after(dev, ready, 1);
  lent = {};  // the application may be using it until it signals
  CHECK_NE(interop::buffer_of(vkx::empty<float>({3}, dev)).offset, lent_offset);
  x += 10;
  interop::signal(dev, done, 1);  // the host gets past this, though nothing has signalled `ready`
  CHECK_FALSE(is_done_within(200'000'000));
  CHECK_EQ(buffer.values[2], 1);
  signal_ready();
  CHECK(is_done_within(~std::uint64_t{0}));
  CHECK_EQ(buffer.values[2], 11);
  CHECK_VALUES(x, 11, 11, 11);
}

TEST_CASE_FIXTURE(application,
                  "tensors in one buffer overlap safely, and leave the bytes around them alone") {
  const vkx::device dev = interop::adopt(given);
  const auto buffer = make_buffer<std::uint8_t>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  interop::wrap<std::uint8_t>(buffer, {9}, dev, 2)
      .assign(interop::wrap<std::uint8_t>(buffer, {9}, dev, 1) + 100);
  CHECK_VALUES(interop::wrap<std::uint8_t>(buffer, {2, 6}, dev), 0, 1, 101, 102, 103, 104, 105, 106, 107, 108,
               109, 11);
  CHECK_EQ(buffer.values[10], 109);
  CHECK_EQ(dev.stats().bytes_in_use, 0);

  const auto wide = interop::wrap<double>(make_buffer<double>({0.1, 0.2}), {2}, dev);
  wide += 1;
  CHECK_VALUES(wide, 1.1, 1.2);
  CHECK_EQ(dev.stats().cpu_fallbacks, 1);  // the application did not enable shaderFloat64
}

TEST_CASE_FIXTURE(application, "a tensor's buffer and offset are handed out") {
  const vkx::device dev = interop::adopt(given);
  const auto own = vkx::empty<float>({4, 5}, dev);
  const VkDescriptorBufferInfo whole = interop::buffer_of(own);
  const VkDescriptorBufferInfo row = interop::buffer_of(own.slice(2));
  CHECK_EQ(whole.offset % 256, 0);
  CHECK((row.buffer == whole.buffer && row.offset == whole.offset + 40 && row.range == 20));

  const auto buffer = make_buffer<float>({1, 2, 3});
  const VkDescriptorBufferInfo wrapped = interop::buffer_of(interop::wrap<float>(buffer, {2}, dev, 4));
  CHECK((wrapped.buffer == buffer.buffer && wrapped.offset == 4 && wrapped.range == 8));
  CHECK_REFUSES(interop::buffer_of(own.transpose()), vkx::value_error, "clone() it first");
  CHECK_REFUSES(interop::buffer_of(tensor<float>()), vkx::device_error, "'cpu' is not a device from");
  CHECK_REFUSES(interop::wrap<float>({whole.buffer, 80, interop::required_usage}, {1}, dev), vkx::value_error,
                "vkx's own");
}

TEST_CASE("after release, tensors refuse work, and may outlive the application's device") {
  tensor<float> survivor;
  application app;
  const vkx::device dev = interop::adopt(app.given);
  const auto buffer = app.make_buffer<float>({1, 2});
  survivor = vkx::from_host({10.0F, 20.0F}, dev);
  interop::wrap<float>(buffer, {2}, dev).assign(survivor + 1);
  interop::release(dev);
  interop::release(dev);
  CHECK_EQ(buffer.values[1], 21);
  CHECK_REFUSES(survivor.to_vector(), vkx::device_error, "has been released");
  CHECK_REFUSES(survivor += 1, vkx::device_error, "has been released");
  CHECK_REFUSES(interop::buffer_of(survivor), vkx::device_error, "has been released");
}

TEST_CASE_FIXTURE(application, "submissions hold the application's lock on the queue") {
  static std::mutex guard;
  static int guarded = 0;
  static PFN_vkQueueSubmit submit = nullptr;
  given.queue_guard = &guard;
  vkx::detail::settings_for_vulkan.intercept = [](std::string_view name, vkx::detail::entry_point real) {
    if (name != "vkQueueSubmit") return real;
    submit = reinterpret_cast<PFN_vkQueueSubmit>(real);
    return reinterpret_cast<vkx::detail::entry_point>(
        +[](VkQueue queue, std::uint32_t count, const VkSubmitInfo* info, VkFence fence) {
          std::thread([] { guarded += std::unique_lock(guard, std::try_to_lock) ? 0 : 1; }).join();
          return submit(queue, count, info, fence);
        });
  };
  interop::signal(interop::adopt(given), done, 1);
  vkx::detail::settings_for_vulkan.intercept = nullptr;
  CHECK_EQ(guarded, 1);
}

TEST_CASE_FIXTURE(application, "what is missing is refused by name") {
  const auto adopt_with = [&](const std::function<void(interop::application_device&)>& change) {
    interop::application_device changed = given;
    change(changed);
    interop::adopt(changed);
  };
  CHECK_REFUSES(adopt_with([](auto& own) { own.features = {}; }), vkx::device_error, "timelineSemaphore");
  CHECK_REFUSES(adopt_with([](auto& own) { own.api_version = VK_API_VERSION_1_1; }), vkx::device_error,
                "VK_API_VERSION_1_2");
  CHECK_REFUSES(adopt_with([](auto& own) { own.queue_family = 99; }), vkx::device_error,
                "VK_QUEUE_COMPUTE_BIT");
  CHECK_REFUSES(adopt_with([](auto& own) { own.queue = nullptr; }), vkx::value_error, "queue is null");
  VkPhysicalDeviceFeatures offered{};
  CALL(vkGetPhysicalDeviceFeatures)(given.physical_device, &offered);
  if (offered.shaderFloat64 == VK_FALSE)
    CHECK_REFUSES(adopt_with([](auto& own) { own.features.shader_float64 = true; }), vkx::device_error,
                  "shaderFloat64");

  const vkx::device dev = interop::adopt(given);
  const auto bytes = make_buffer(std::vector<std::uint8_t>(18));
  VkBuffer buffer = bytes.buffer;
  const VkDeviceSize size = bytes.size;
  const VkBufferUsageFlags usage = bytes.usage;
  const auto wrap_floats = [&](const interop::application_buffer& own, std::int64_t count,
                               VkDeviceSize offset) {
    return interop::wrap<float>(own, {count}, dev, offset);
  };
  CHECK_REFUSES(wrap_floats({buffer, size, usage ^ VK_BUFFER_USAGE_STORAGE_BUFFER_BIT}, 1, 0),
                vkx::value_error, "VK_BUFFER_USAGE_STORAGE_BUFFER_BIT");
  CHECK_REFUSES(wrap_floats({buffer, size, usage ^ VK_BUFFER_USAGE_TRANSFER_DST_BIT}, 1, 0), vkx::value_error,
                "VK_BUFFER_USAGE_TRANSFER_DST_BIT");
  CHECK_REFUSES(wrap_floats(bytes, 4, 4), vkx::value_error,
                "too small: float32 of shape (4,) needs 16 bytes from offset 4");
  CHECK_REFUSES(wrap_floats(bytes, 1, ~VkDeviceSize{3}), vkx::value_error, "too small");
  CHECK_REFUSES(interop::wrap<bool>(bytes, {17}, dev), vkx::value_error, "it has 16 in whole 4-byte words");
  CHECK_REFUSES(wrap_floats(bytes, 1, 2), vkx::value_error, "not a multiple of 4");
  CHECK_REFUSES(wrap_floats({buffer, VK_WHOLE_SIZE, usage}, 1, 0), vkx::value_error,
                "the buffer has at most");
  CHECK_REFUSES(wrap_floats({VK_NULL_HANDLE, size, usage}, 1, 0), vkx::value_error, "the buffer is null");
  const auto live = wrap_floats(bytes, 4, 0);
  CHECK_REFUSES(wrap_floats({buffer, 8, usage}, 1, 0), vkx::value_error, "wraps this buffer with size 18");
  CHECK_REFUSES(interop::signal(dev, VK_NULL_HANDLE, 1), vkx::value_error, "the semaphore is null");
  CHECK_REFUSES(interop::run_after(vkx::cpu(), ready, 1), vkx::device_error,
                "not a device from vkx::interop::adopt");
}
