// The overlap tests, against listing every offset.
#include <random>
#include <set>

#include "vkx/core/overlap.hpp"

#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

namespace {

struct placed {
  vkx::tensor<float> view;
  std::multiset<std::int64_t> offsets;
};

placed place_at_random(std::mt19937& random, float* middle) {
  const auto pick = [&](std::int64_t low, std::int64_t high) { return test::between(random, low, high); };
  const vkx::shape extents{pick(1, 3), pick(1, 3), pick(1, 4)};
  const vkx::shape strides{pick(-20, 20), pick(-9, 9), pick(-4, 4)};
  const std::int64_t first = pick(-10, 10);
  placed made{vkx::borrow(middle + first, extents, strides), {}};
  for (std::int64_t i = 0; i < made.view.size(); ++i) {
    made.offsets.insert(first + i / extents[2] / extents[1] * strides[0] +
                        i / extents[2] % extents[1] * strides[1] + i % extents[2] * strides[2]);
  }
  return made;
}

}  // namespace

TEST_CASE("overlap is exact for any strides") {
  std::mt19937 random(1);
  std::vector<float> memory(200);
  for (int round = 0; round < 5000; ++round) {
    const placed a = place_at_random(random, &memory[100]);
    const placed b = place_at_random(random, &memory[100]);
    const auto any_of_a = [&](auto holds) { return std::any_of(a.offsets.begin(), a.offsets.end(), holds); };
    REQUIRE_EQ(overlap(elements_of(a.view), elements_of(b.view)),
               any_of_a([&](auto at) { return b.offsets.contains(at); }));
    REQUIRE_EQ(overlaps_itself(elements_of(a.view)),
               any_of_a([&](auto at) { return a.offsets.count(at) > 1; }));
  }
}
