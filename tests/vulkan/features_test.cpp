// What vkx makes of features and faults that the usual driver lacks. The driver is shown as one that has
// them.
#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "tests/support/hook.hpp"
#include "tests/support/test.hpp"
#include "vkx/vulkan/instance.hpp"

namespace {

enum class disguise : std::uint8_t { none, exact_float16, moltenvk, version_1_1 } worn;

/// What the shaders that were made have in them.
struct module_facts {
  bool has_float16 = false;
  bool is_precise = false;
  bool preserves_special_values = false;
};
std::vector<module_facts> modules;
bool offers_float16 = false;
bool offers_float_controls = false;

void change(VkPhysicalDeviceProperties& basic) {
  if (worn == disguise::version_1_1) basic.apiVersion = VK_API_VERSION_1_1;
}

void change(VkBaseOutStructure* more) {
  for (; more != nullptr; more = more->pNext) {
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES && worn == disguise::moltenvk)
      reinterpret_cast<VkPhysicalDeviceDriverProperties*>(more)->driverID = VK_DRIVER_ID_MOLTENVK;
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)
      offers_float16 = reinterpret_cast<VkPhysicalDeviceShaderFloat16Int8Features*>(more)->shaderFloat16 != 0;
    if (more->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES) continue;
    auto& controls = *reinterpret_cast<VkPhysicalDeviceFloatControlsProperties*>(more);
    offers_float_controls = controls.shaderSignedZeroInfNanPreserveFloat32 != 0;
    if (worn != disguise::exact_float16) continue;
    controls.shaderDenormPreserveFloat16 = VK_TRUE;
    controls.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  }
}

bool really_preserves_subnormals = false;

/// Notes what a module has, and takes out the mode that the driver only pretends to have.
std::vector<std::uint32_t> inspected(std::span<const std::uint32_t> words) {
  constexpr std::uint32_t mode = 16, capability = 17, decorate = 71;
  module_facts& facts = modules.emplace_back();
  std::vector<std::uint32_t> kept(words.begin(), words.begin() + 5);
  for (words = words.subspan(5); !words.empty(); words = words.subspan(words[0] >> 16)) {
    const auto is = [&](std::uint32_t op, std::size_t at, std::uint32_t value) {
      return (words[0] & 0xffffU) == op && words[at] == value;
    };
    facts.has_float16 = facts.has_float16 || is(capability, 1, 9);
    facts.is_precise = facts.is_precise || is(decorate, 2, 42);
    facts.preserves_special_values = facts.preserves_special_values || is(mode, 2, 4461);
    if (really_preserves_subnormals || !(is(capability, 1, 4464) || is(mode, 2, 4459)))
      kept.insert(kept.end(), words.begin(), words.begin() + (words[0] >> 16));
  }
  return kept;
}

test::entry_point disguised(std::string_view name, test::entry_point next) {
  HOOK(vkGetPhysicalDeviceProperties, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    change(*shown);
  });
  HOOK(vkGetPhysicalDeviceProperties2, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    really_preserves_subnormals = shown->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    change(shown->properties);
    change(static_cast<VkBaseOutStructure*>(shown->pNext));
  });
  HOOK(vkGetPhysicalDeviceFeatures2, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    change(static_cast<VkBaseOutStructure*>(shown->pNext));
  });
  HOOK(vkCreateShaderModule, [](auto call, auto device, const auto* given, auto... rest) {
    const std::vector<std::uint32_t> code = inspected({given->pCode, given->codeSize / 4});
    VkShaderModuleCreateInfo info = *given;
    info.pCode = code.data();
    info.codeSize = 4 * code.size();
    return call(device, &info, rest...);
  });
  return next;
}

const bool is_hooked = test::add_hooks(disguised);

vkx::device device_in(disguise chosen) {
  worn = chosen;
  modules.clear();
  return test::fresh_device();
}

}  // namespace

TEST_CASE("a device's own float16 conversions are used if they can be exact, and then are") {
  const vkx::device dev = device_in(disguise::exact_float16);
  std::vector<vkx::float16> all;
  all.reserve(1 << 16);
  for (int bits = 0; bits < 1 << 16; ++bits)
    all.push_back(std::bit_cast<vkx::float16>(static_cast<std::uint16_t>(bits)));
  // These give ties, results that overflow, and subnormal ones.
  for (const float factor : {1.0F, 0.5F, 1.5F, 0x1.002p0F}) {
    const auto on = [&](const vkx::device& where) {
      return test::values_of(
          vkx::eval(vkx::cast<vkx::float16>(vkx::cast<float>(vkx::from_host(all, where)) * factor)));
    };
    CHECK((on(dev) == on(vkx::cpu())));
  }
  CHECK_EQ(modules.back().has_float16, offers_float16);
}

TEST_CASE("on MoltenVK, precise is left out only if the probe finds that nothing is lost") {
  const vkx::device dev = device_in(disguise::moltenvk);
  const auto x = vkx::from_host({0.25F, 1.5F, 2.5F, -3.75F}, dev);
  CHECK_VALUES(vkx::round(x), 0, 2, 2, -4);  // it adds a large number, and takes it away again
  CHECK_FALSE(modules.front().is_precise);

  CHECK_VALUES(vkx::round(x.to(device_in(disguise::none))), 0, 2, 2, -4);
  CHECK(std::ranges::all_of(modules, &module_facts::is_precise));
}

TEST_CASE("a Vulkan 1.1 device is asked to keep NaN if it has the extension") {
  device_in(disguise::none);
  const bool has_controls = offers_float_controls;
  const auto x = vkx::from_host({test::nan, 4.0F}, device_in(disguise::version_1_1));
  CHECK_VALUES(vkx::sqrt(x), test::nan, 2);
  CHECK_EQ(modules.back().preserves_special_values, has_controls);
}

TEST_CASE("on macOS, the loader is looked for in the SDK and where Homebrew puts it") {
  using vkx::detail::vulkan::loader_names;
  const auto names = loader_names(true, "/sdk");
  CHECK_EQ(names[1], "/sdk/lib/libvulkan.1.dylib");
  CHECK_EQ(std::ranges::count(names, "/opt/homebrew/lib/libvulkan.1.dylib"), 1);
  CHECK_EQ(loader_names(false, "/sdk").size(), 1);
}
