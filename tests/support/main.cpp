// The tests' entry point. VKX_TEST_MODE picks how Vulkan is used:
//   unset     as the driver offers it
//   staging   as a discrete GPU, with memory that the host cannot map
//   minimum   the same, with host memory that is not coherent, and the specification's minimum limits
//   cpu       not at all, for a quick run
// VKX_TEST_WITHOUT_LAYER=1 does without the validation layer, and VKX_TEST_WITHOUT_CPU=1 without the CPU
// device.
#ifndef _WIN32
#define DOCTEST_CONFIG_IMPLEMENTATION_IN_DLL
#endif
#define DOCTEST_CONFIG_IMPLEMENT

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <vector>

#include "tests/support/test.hpp"
#ifndef VKX_NO_VULKAN
#include "tests/support/strict_device.hpp"
#endif

#ifdef __linux__
extern "C" [[gnu::weak]] void __lsan_do_leak_check();  // null without LeakSanitizer
#endif

namespace {

std::atomic<int> validation_messages = 0;

#ifdef VKX_NO_VULKAN

std::string_view mode() { return "cpu"; }
void set_up_vulkan() {}

#else

void note_validation_message(const char* message) {
  std::cerr << "validation: " << message << '\n';
  ++validation_messages;
}

std::string_view mode() {
  const char* const chosen = std::getenv("VKX_TEST_MODE");
  return chosen == nullptr ? "" : chosen;
}

std::vector<test::hooks>& added_hooks() {
  static auto* const kept = new std::vector<test::hooks>;
  return *kept;
}

test::entry_point with_all_hooks(std::string_view name, test::entry_point next) {
  if (mode() == "staging" || mode() == "minimum") next = test::separate_memory(name, next);
  if (mode() == "minimum") next = test::minimum_limits(name, test::incoherent_memory(name, next));
  for (const test::hooks each : added_hooks()) next = each(name, next);
  return next;
}

void set_up_vulkan() {
  // The layer checks hazards between submissions only if asked in this way.
  setenv("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT", 0);
  setenv("VKX_CACHE_DIR", "", 1);  // tests count compilations, and must leave the user's cache alone
  vkx::detail::settings_for_vulkan = {
      std::getenv("VKX_TEST_WITHOUT_LAYER") == nullptr ? note_validation_message : nullptr, with_all_hooks};
}

#endif

}  // namespace

#ifndef VKX_NO_VULKAN
bool test::add_hooks(hooks added) {
  added_hooks().push_back(added);
  return true;
}
#endif

std::vector<vkx::device> test::devices() {
  if (mode() == "cpu") return {vkx::cpu()};
  if (std::getenv("VKX_TEST_WITHOUT_CPU") != nullptr) return {vkx::vulkan()};
  return {vkx::cpu(), vkx::vulkan()};
}

void test::on_each_device(void (*body)(const vkx::device&)) {
  for (const vkx::device& dev : devices()) {
    INFO("on ", dev.name());
    vkx::set_default_device(dev);
    body(dev);
    dev.synchronize();
    CHECK_EQ(validation_messages.load(), 0);
  }
}

int main(int argc, char** argv) {
  if (!mode().empty() && mode() != "staging" && mode() != "minimum" && mode() != "cpu") {
    std::cerr << "VKX_TEST_MODE: '" << mode() << "' is not one of staging, minimum and cpu\n";
    return EXIT_FAILURE;
  }
  set_up_vulkan();
  const int status = doctest::Context(argc, argv).run();
#ifdef __linux__
  // Devices live to the end. At exit the validation layer forgets their objects, which then look leaked.
  if (__lsan_do_leak_check != nullptr) __lsan_do_leak_check();
#endif
  return status != 0 || validation_messages > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
