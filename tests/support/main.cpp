// The tests' entry point. VKX_TEST_MODE picks how Vulkan is used:
//   unset     as the driver offers it
//   staging   through the staging path that a discrete GPU needs
//   minimum   staged, and within the specification's minimum limits
//   cpu       not at all, for a quick run
#define DOCTEST_CONFIG_IMPLEMENTATION_IN_DLL
#define DOCTEST_CONFIG_IMPLEMENT

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "tests/support/test.hpp"

#ifdef __linux__
extern "C" [[gnu::weak]] void __lsan_do_leak_check();  // null without LeakSanitizer
#endif

namespace {

std::atomic<int> validation_messages = 0;

std::string_view mode() {
  const char* const chosen = std::getenv("VKX_TEST_MODE");
  return chosen == nullptr ? "" : chosen;
}

}  // namespace

std::vector<vkx::device> test::devices() {
  if (mode() == "cpu") return {vkx::cpu()};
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
  // The layer checks hazards between submissions only if asked in this way.
  setenv("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT", 0);
  vkx::detail::settings_for_vulkan = {
      .on_validation_message =
          [](const char* message) {
            std::cerr << "validation: " << message << '\n';
            ++validation_messages;
          },
      .forces_staging = mode() == "staging" || mode() == "minimum",
      .forces_minimum_limits = mode() == "minimum",
  };
  const int status = doctest::Context(argc, argv).run();
#ifdef __linux__
  // Devices live to the end. At exit the validation layer forgets their objects, which then look leaked.
  if (__lsan_do_leak_check != nullptr) __lsan_do_leak_check();
#endif
  return status != 0 || validation_messages > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
