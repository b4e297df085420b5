// Where tensors go on GPUs with different kinds of memory. The driver is shown with the heaps of each.
#include <map>
#include <vector>

#include "tests/support/hook.hpp"
#include "tests/support/test.hpp"

namespace {

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
enum heap : std::uint32_t { card, host, window };
constexpr VkDeviceSize mebibyte = 1 << 20;

struct shown_memory {
  std::vector<VkMemoryType> types;
  VkDeviceSize room_on_card = VK_WHOLE_SIZE;
  std::uint32_t real_type = 0;
  std::map<VkDeviceMemory, std::pair<std::uint32_t, VkDeviceSize>> heap_and_bytes = {};
  int copies = 0;

  VkDeviceSize bytes_in(heap wanted) const {
    VkDeviceSize sum = 0;
    for (const auto& [memory, place] : heap_and_bytes) sum += place.first == wanted ? place.second : 0;
    return sum;
  }
} shown;

test::entry_point other_heaps(std::string_view name, test::entry_point next) {
  HOOK(vkGetPhysicalDeviceMemoryProperties, [](auto call, auto physical, auto* memory) {
    call(physical, memory);
    for (shown.real_type = 0; (memory->memoryTypes[shown.real_type].propertyFlags & visible) != visible;)
      ++shown.real_type;
    memory->memoryHeapCount = 3;
    memory->memoryHeaps[card] = {8192 * mebibyte, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    memory->memoryHeaps[host] = {16384 * mebibyte, 0};
    memory->memoryHeaps[window] = {256 * mebibyte, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    memory->memoryTypeCount = static_cast<std::uint32_t>(shown.types.size());
    std::ranges::copy(shown.types, memory->memoryTypes);
  });
  HOOK(vkGetBufferMemoryRequirements, [](auto call, auto device, auto buffer, auto* needs) {
    call(device, buffer, needs);
    needs->memoryTypeBits = ~0U;
  });
  HOOK(vkAllocateMemory, [](auto call, auto device, const auto* info, const auto* allocator, auto* made) {
    const std::uint32_t wanted = shown.types.at(info->memoryTypeIndex).heapIndex;
    if (wanted == card && shown.bytes_in(card) + info->allocationSize > shown.room_on_card)
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = shown.real_type;
    const VkResult result = call(device, &real, allocator, made);
    shown.heap_and_bytes[*made] = {wanted, info->allocationSize};
    return result;
  });
  HOOK(vkFreeMemory, [](auto call, auto device, auto memory, const auto* allocator) {
    shown.heap_and_bytes.erase(memory);
    call(device, memory, allocator);
  });
  HOOK(vkCmdCopyBuffer, [](auto call, auto... arguments) {
    ++shown.copies;
    call(arguments...);
  });
  return next;
}

const bool is_hooked = test::add_hooks(other_heaps);

/// The copy commands that an upload takes, and then those of a download.
std::pair<int, int> copies_with(std::vector<VkMemoryType> types) {
  shown = {std::move(types)};
  const vkx::device dev = test::fresh_device();
  const std::vector<float> values(1000, 7);
  const auto x = vkx::from_host(values, dev);
  dev.synchronize();
  const int up = shown.copies;
  CHECK(x.to_vector() == values);
  CHECK_EQ(shown.bytes_in(window), 0);
  return {up, shown.copies - up};
}

}  // namespace

TEST_CASE("the host goes through a staging copy only where it has to") {
  CHECK_EQ(copies_with({{local, card}, {cached, host}, {local | visible, window}}), std::pair(1, 1));
  // A resizable BAR, or an integrated GPU whose memory the host reads slowly.
  CHECK_EQ(copies_with({{local, card}, {cached, host}, {local | visible, card}}), std::pair(0, 1));
  CHECK_EQ(copies_with({{local, card}, {local | visible, card}, {local | cached, card}}), std::pair(0, 0));
}

TEST_CASE("tensors go to the host's memory only while the device's is full") {
  shown = {{{local, card}, {cached, host}}, 200 * mebibyte};
  const vkx::device dev = test::fresh_device();
  const auto make = [&] { return vkx::full<float>({25 * mebibyte}, 2, dev); };
  auto first = make();
  CHECK_LT(shown.bytes_in(host), 100 * mebibyte);
  auto second = make();
  CHECK_GE(shown.bytes_in(host), 100 * mebibyte);
  CHECK_VALUES((first + second).slice(vkx::range{-2}), 4, 4);

  first = second = {};
  first = make();
  CHECK_GE(shown.bytes_in(card), 100 * mebibyte);
}
