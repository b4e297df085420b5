#include <thread>

#include "tests/support/test.hpp"

namespace {

float count_to(int steps, const vkx::tensor<float>& shared_one) {
  vkx::tensor<float> total = vkx::zeros<float>({40'000}, shared_one.device());
  for (int i = 0; i < steps; ++i) total = total + shared_one;
  return total.slice(-1).item();
}

}  // namespace

DEVICE_TEST("threads share a device and its tensors") {
  const auto one = vkx::ones<float>({40'000});
  std::vector<float> totals(8);
  std::vector<std::thread> threads;
  threads.reserve(totals.size());
  for (int i = 0; i < 8; ++i) threads.emplace_back([&, i] { totals.begin()[i] = count_to(20 + i, one); });
  for (std::thread& thread : threads) thread.join();
  CHECK(totals == std::vector<float>{20, 21, 22, 23, 24, 25, 26, 27});

#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 8; ++i) totals.begin()[i] = count_to(i, one);
  CHECK(totals == std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7});
#endif
}
