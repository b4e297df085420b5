// Eight threads on one device. tools/check-sanitizers runs this under ThreadSanitizer too.
#include <thread>

#include "tests/support/test.hpp"

namespace {

constexpr int threads = 8;

void on_threads(const std::function<void(int)>& body) {
  std::vector<std::thread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) running.emplace_back(body, i);
  for (std::thread& each : running) each.join();
}

/// Uploads, computes, reduces, reads and waits, on tensors of its own and one that all share.
float count_to(int steps, const vkx::tensor<float>& shared_ones) {
  const vkx::device dev = shared_ones.device();
  vkx::tensor<float> total = vkx::from_host(std::vector<float>(40'000), dev);
  for (int i = 0; i < steps; ++i) {
    total = total + shared_ones;
    if (i % 7 == 0) total = vkx::from_host(total.to_vector(), dev);
    if (i % 11 == 0) dev.synchronize();
  }
  return vkx::sum(total).item() / 40'000;
}

}  // namespace

TEST_CASE("threads that race to open a device get the same one") {
  std::vector<std::vector<vkx::device>> found(threads);
  on_threads([&](int i) { found.begin()[i] = test::devices(); });
  CHECK(found == std::vector(threads, test::devices()));
}

DEVICE_TEST("threads share a device and its tensors") {
  const auto ones = vkx::ones<float>({40'000});
  std::vector<float> totals(threads);
  on_threads([&](int i) { totals.begin()[i] = count_to(20 + i, ones); });
  CHECK(totals == std::vector<float>{20, 21, 22, 23, 24, 25, 26, 27});
}

DEVICE_TEST("threads that fill the queue are held back, and lose no work") {
  std::vector<vkx::tensor<float>> counters(threads);
  on_threads([&](int i) {
    const auto own = counters.begin()[i] = vkx::zeros<float>({8});
    for (int step = 0; step < 200; ++step) own += own * 0 + 1;
  });
  for (const auto& each : counters) CHECK_EQ(each.slice(7).item(), 200);  // on another thread than wrote it
}

#ifdef _OPENMP
DEVICE_TEST("inside the caller's OpenMP region") {
  const auto ones = vkx::ones<float>({40'000});
  std::vector<float> totals(threads);
#pragma omp parallel for num_threads(threads)
  for (int i = 0; i < threads; ++i) totals.begin()[i] = count_to(i, ones);
  CHECK(totals == std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7});
}
#endif
