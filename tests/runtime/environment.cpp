// Each case needs a process and an environment of its own, which tests/CMakeLists.txt gives it.
#include <cstdlib>
#include <thread>

#include "tests/support/test.hpp"

namespace {

void check_that_the_cpu_stands_in() {
  CHECK(vkx::default_device().is_cpu());
  const vkx::tensor<float> x = {1, 2};
  CHECK_VALUES(x * x + 1, 2, 5);
  CHECK(vkx::glsl(x * x + 1).starts_with("#version"));
}

vkx::tensor<float> outlives_main;

}  // namespace

TEST_CASE("without_vulkan") {
  check_that_the_cpu_stands_in();
  CHECK(vkx::devices() == std::vector{vkx::cpu()});
  CHECK_REFUSES(vkx::vulkan(), vkx::device_error, "vulkan: no device: ");
  setenv("VKX_DEVICE", "vulkan", 1);
  CHECK_REFUSES(vkx::detail::choose_device(), vkx::device_error, "VKX_DEVICE: cannot use 'vulkan'");
}

TEST_CASE("software_driver") {
  check_that_the_cpu_stands_in();
  CHECK(vkx::devices() == std::vector{vkx::cpu(), vkx::vulkan()});
  CHECK_EQ(vkx::vulkan(), vkx::vulkan(0));
  CHECK_FALSE(vkx::vulkan().is_cpu());
  CHECK_REFUSES(vkx::vulkan(1), vkx::device_error, "there is no device 1");
  CHECK_REFUSES(vkx::vulkan(-1), vkx::device_error, "there is no device -1");
}

TEST_CASE("named_device") {
  for (const char* const bad :
       {"gpu", "CPU", "vulkan:", "vulkan:x", "vulkan:-1", "vulkan:0x", "vulkan:99999999999"}) {
    setenv("VKX_DEVICE", bad, 1);
    CHECK_REFUSES(vkx::default_device(), vkx::device_error,
                  std::string(bad) + "' is not one of cpu, vulkan and");
  }
  setenv("VKX_DEVICE", "vulkan:99", 1);
  CHECK_REFUSES(vkx::zeros<float>({1}), vkx::device_error, "there is no device 99");
  CHECK_EQ(vkx::tensor<float>().size(), 0);
  setenv("VKX_DEVICE", "vulkan:0", 1);
  CHECK_EQ(vkx::zeros<float>({1}).device(), vkx::vulkan());
  vkx::set_default_device(vkx::cpu());
  CHECK_EQ(vkx::default_device(), vkx::cpu());
}

TEST_CASE("exit_with_work_in_flight") {
  std::thread([] {
    static thread_local const auto own = vkx::ones<float>({1 << 20}, vkx::vulkan());
    own.assign(own * own);
  }).join();
  outlives_main = vkx::ones<float>({1 << 22}, vkx::vulkan());
  CHECK_EQ(outlives_main.slice(5).item(), 1);
  outlives_main.assign(outlives_main * outlives_main + 1);  // submitted, and never waited for
}
