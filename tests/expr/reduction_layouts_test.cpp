// Reductions over seeded random shapes, axes and strides, and over very many elements.
#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace {

void check_against_loops(std::mt19937& random, std::int64_t size) {
  const vkx::shape extents = test::random_shape(random, size);
  const auto a = test::random_view<float>(random, extents, true);
  const auto b = test::random_view<float>(random, extents, true);
  vkx::shape axes;
  vkx::shape kept = extents;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (test::between(random, 0, 1) == 0) continue;
    axes.push_back(static_cast<std::int64_t>(axis));
    kept[axis] = 1;
  }
  INFO("shape ", extents, ", axes ", axes);

  // The values are small whole numbers, so every order of addition is exact.
  const auto results =
      static_cast<std::size_t>(std::accumulate(kept.begin(), kept.end(), 1LL, std::multiplies()));
  std::vector<float> sums(results);
  std::vector<float> largest(results, -1);
  std::vector<std::int64_t> where(results);
  std::vector<std::int64_t> seen(results);
  for (std::size_t i = 0; i < a.offsets.size(); ++i) {
    std::int64_t place = 0;
    auto rest = static_cast<std::int64_t>(i);
    std::int64_t stride = 1;
    for (std::int64_t axis = std::ssize(kept) - 1; axis >= 0; --axis) {
      place += rest % extents[axis] % kept[axis] * stride;
      stride *= kept[axis];
      rest /= extents[axis];
    }
    const auto result = static_cast<std::size_t>(place);
    sums[result] += a.at(i) - b.at(i);
    if (a.at(i) > largest[result]) where[result] = seen[result];
    largest[result] = std::max(largest[result], a.at(i));
    ++seen[result];
  }
  REQUIRE(vkx::sum(a.view - b.view, axes).to_vector() == sums);
  REQUIRE(vkx::max(a.view, axes).to_vector() == largest);
  REQUIRE(vkx::argmax(a.view, axes).to_vector() == where);
}

}  // namespace

DEVICE_TEST("any axes of any view") {
  std::mt19937 random(7);
  // Each new mix of access patterns costs a software driver a compilation.
  for (int round = 0; round < (dev.is_cpu() ? 1000 : 12); ++round)
    check_against_loops(random, round % 4 == 0 ? 200'000 : 2000);
}

DEVICE_TEST("a long sum does not stall") {
  const auto ones = vkx::ones<float>({20'000'000, 2});
  CHECK_VALUES(vkx::sum(ones, 0), 2e7, 2e7);
  CHECK_VALUES(vkx::sum(ones), 4e7);
}

DEVICE_TEST("sums are as accurate as pairwise summation, along either axis") {
  const auto tenths = vkx::full<float>({100'000, 40}, 0.1F);
  const auto within = [](float sum, double count) {
    return std::abs(sum / (count * double{0.1F}) - 1) < 4 * 0x1p-24;
  };
  CHECK(within(vkx::sum(tenths).item(), 4e6));
  CHECK(within(vkx::sum(tenths - vkx::zeros<float>({})).item(), 4e6));
  CHECK(within(vkx::sum(tenths, 0).slice(39).item(), 1e5));
  CHECK(within(vkx::sum(tenths.reshape({40, -1}), 1).slice(39).item(), 1e5));
}

DEVICE_TEST("sums repeat bit for bit, whatever the thread count") {
  const vkx::tensor<float> x = vkx::sin(vkx::arange<float>(600'000)).reshape({-1, 600});
  const auto sums = [&] {
    return std::tuple(vkx::sum(x).item(), vkx::sum(x, 0).to_vector(), vkx::sum(x, 1).to_vector());
  };
  const auto first = sums();
  for ([[maybe_unused]] const int threads : {1, 7, 2}) {
#ifdef _OPENMP
    omp_set_num_threads(threads);
#endif
    CHECK(sums() == first);
  }
}
