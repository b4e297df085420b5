// A thread that compiles holds up no other.
#include <chrono>
#include <future>

#include "tests/support/hook.hpp"
#include "tests/support/test.hpp"

namespace {

std::function<void()> while_compiling;

test::entry_point pause_in_the_driver(std::string_view name, test::entry_point next) {
  HOOK(vkCreateComputePipelines, [](auto call, auto... arguments) {
    if (while_compiling) std::exchange(while_compiling, nullptr)();
    return call(arguments...);
  });
  return next;
}

const bool is_hooked = test::add_hooks(pause_in_the_driver);

}  // namespace

TEST_CASE("warm work runs while another thread is in the driver's compiler") {
  const auto x = vkx::ones<float>({4}, test::fresh_device());
  const auto warm = [&] { return (x + x).to_vector()[0]; };
  warm();
  std::future<float> other;
  bool has_finished = false;
  while_compiling = [&] {
    other = std::async(std::launch::async, warm);
    has_finished = other.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  };
  CHECK_VALUES(x * 3, 3, 3, 3, 3);
  REQUIRE(has_finished);
  CHECK_EQ(other.get(), 2);
}
