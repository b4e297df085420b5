// Seeded random shapes and strides, against a loop over indices.
#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

namespace {

template <class T>
void check_random_layouts(unsigned seed, int rounds, std::int64_t size) {
  std::mt19937 random(seed);
  for (int round = 0; round < rounds; ++round) {
    const vkx::shape extents = test::random_shape(random, size);
    const auto a = test::random_view<T>(random, extents, true);
    const auto b = test::random_view<T>(random, extents, true);
    const auto out = test::random_view<T>(random, extents, false);
    INFO("seed ", seed, ", round ", round, ", shape ", extents);

    std::vector<T> expected = out.memory;
    const bool copies = round % 4 == 0;
    for (std::size_t i = 0; i < out.offsets.size(); ++i) {
      expected[out.offsets[i]] = copies ? a.at(i) : static_cast<T>(a.at(i) + b.at(i));
    }
    copies ? out.view.assign(a.view) : out.view.assign(a.view + b.view);
    REQUIRE(out.base.to_vector() == expected);
  }
}

}  // namespace

DEVICE_TEST("any layout gives the same elements, and touches no others") {
  // Each new mix of access patterns costs a software driver a compilation.
  const int rounds = dev.is_cpu() ? 200 : 10;
  check_random_layouts<float>(1, 2 * rounds, 500);
  check_random_layouts<float>(2, rounds / 5, 200'000);
  check_random_layouts<std::uint8_t>(3, rounds, 3000);
  check_random_layouts<std::int16_t>(4, rounds, 3000);
  check_random_layouts<double>(5, rounds, 3000);
  check_random_layouts<std::complex<double>>(6, rounds, 3000);
}

TEST_CASE("a large result is right at any alignment") {
  const std::int64_t count = (1 << 22) + 5;  // large enough to be written past the cache
  const auto x = vkx::arange<float>(count, vkx::cpu());
  const auto y = vkx::zeros<float>({count + 4}, vkx::cpu());
  y.slice(vkx::range{3, -1}).assign(x + x);
  std::int64_t wrong = 0;
  const float* const written = y.data();
  for (std::int64_t i = 0; i < count + 4; ++i) {
    wrong += written[i] != (i < 3 || i == count + 3 ? 0.0F : 2 * static_cast<float>(i - 3)) ? 1 : 0;
  }
  CHECK_EQ(wrong, 0);
}
