// Each case needs a process and an environment of its own, which tests/CMakeLists.txt gives it.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include "tests/support/test.hpp"
#include "vkx/core/discovery.hpp"

namespace {

void check_that_the_cpu_stands_in() {
  CHECK(vkx::default_device().is_cpu());
  const vkx::tensor<float> x = {1, 2};
  CHECK_VALUES(x * x + 1, 2, 5);
  CHECK(vkx::glsl(x * x + 1).starts_with("#version"));
}

vkx::tensor<float> outlives_main;

struct computes_at_exit {
  vkx::tensor<float> values;
  ~computes_at_exit() { values += values; }
};

/// These cases are long, and the layer would make them ten times longer.
vkx::device vulkan_without_validation() {
  vkx::detail::settings_for_vulkan.on_validation_message = nullptr;
  return vkx::vulkan();
}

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
  static const computes_at_exit last{outlives_main.clone() + outlives_main};
  last.values += last.values;
}

TEST_CASE("exit_while_another_thread_has_work_in_flight") {
  std::promise<float> first;
  std::future<float> result = first.get_future();
  std::thread([first = std::move(first)]() mutable {
    const auto own = vkx::ones<float>({1 << 24}, vkx::vulkan());
    const float value = own.slice(5).item();
    own.assign(own * own + 1);
    first.set_value(value);
    std::this_thread::sleep_for(std::chrono::hours(1));
  }).detach();
  CHECK_EQ(result.get(), 1);
}

TEST_CASE("fork") {
  const auto x = vkx::ones<float>({1 << 22}, vkx::cpu());
  const auto threaded_total = [&] { return vkx::sum(vkx::eval(x + x)).item(); };
  CHECK_EQ(threaded_total(), 1 << 23);
  outlives_main = vkx::ones<float>({1 << 20}, vkx::vulkan());
  outlives_main += 1;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // so that a hang fails
    const auto is_refused = [](const std::function<void()>& use) {
      return test::message_of<vkx::device_error>(use).find("a child of fork") != std::string::npos;
    };
    const bool is_right = threaded_total() == 1 << 23 && is_refused([] { outlives_main += 1; }) &&
                          is_refused([] { outlives_main.to_vector(); }) &&
                          is_refused([] { vkx::zeros<float>({1}, vkx::vulkan()); });
    std::exit(is_right ? 0 : 1);  // with the destructors, which must not wait either
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
  CHECK_EQ(outlives_main.slice(5).item(), 2);
}

TEST_CASE("profile") {  // profile.cmake reads what this leaves
  for (const vkx::device& dev : {vkx::cpu(), vkx::vulkan()}) {
    const auto x = vkx::zeros<float>({256, 256}, dev);
    const auto y = vkx::ones_like(x);
    for (int i = 0; i < 3; ++i) x.assign(vkx::tanh(x) + y);
    CHECK_EQ(vkx::eval(vkx::softmax(x, -1)).slice(0, 0).item(), doctest::Approx(1.0 / 256));
  }
}

TEST_CASE("endurance") {
  for (const vkx::device& dev : {vkx::cpu(), vulkan_without_validation()}) {
    vkx::tensor<float> total = vkx::zeros<float>({64}, dev);
    const auto heap_after = [&](int evaluations) {
      for (int i = 0; i < evaluations; i += 2) {
        total = total + 1;
        total.slice(vkx::range{i % 61}) += 0.0F * static_cast<float>(i);
        if (i % 1000 == 0) total = vkx::from_host(total.to_vector(), dev);
      }
      dev.synchronize();
      return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
    };
    const std::int64_t warm = heap_after(10'000);
    CHECK_LT(heap_after(100'000) - warm, 100'000);  // a byte an evaluation
    CHECK_EQ(total.slice(0).item(), 55'000);
    CHECK_EQ(dev.stats().bytes_in_use, 64 * 4);
  }
}

TEST_CASE("more_than_2^31_elements") {  // computed and not stored, which lavapipe has no room for
  const vkx::device dev = vulkan_without_validation();
  const vkx::tensor<float> rows = vkx::cast<float>(vkx::arange<int>(65'536, dev) % 2);
  const vkx::tensor<float> columns = vkx::cast<float>(vkx::arange<int>(32'769, dev) % 251);
  const vkx::tensor<float> sums = vkx::sum(rows.unsqueeze(1) + columns, 0);
  CHECK(sums.to_vector() == (columns * 65'536 + 32'768).to_vector());
  CHECK_EQ(dev.stats().cpu_fallbacks, 0);
}
