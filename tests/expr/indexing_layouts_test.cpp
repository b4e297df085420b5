// Seeded random nestings of take, roll and views, against the same steps on lists of numbers.
#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

namespace {

using test::between;

/// Values in row-major order.
struct plain {
  vkx::shape extents;
  std::vector<float> values;

  plain taken(const std::vector<std::int64_t>& indices, int axis) const {
    const std::int64_t extent = extents[axis];
    const auto after =
        std::accumulate(extents.begin() + axis + 1, extents.end(), std::int64_t{1}, std::multiplies());
    plain result{extents, {}};
    result.extents[axis] = std::ssize(indices);
    for (auto slab = values.begin(); slab != values.end(); slab += extent * after) {
      for (const std::int64_t index : indices) {
        const auto first = slab + (index % extent + extent) % extent * after;
        result.values.insert(result.values.end(), first, first + after);
      }
    }
    return result;
  }
};

/// Each step changes an expression and its plain twin alike.
class random_steps {
 public:
  random_steps(std::mt19937& random, plain start) : expected(std::move(start)), random_(random) {}

  plain expected;

  auto roll(const auto& e) {
    const int axis = any_axis();
    const std::int64_t shift =
        between(random_, -2, 2) * (between(random_, 0, 1) == 0 ? 1 : e.shape()[axis] / 3);
    follow(axis, -shift, 1, e.shape()[axis]);
    return vkx::roll(e, shift, axis);
  }

  auto slice(const auto& e) {
    const int axis = any_axis();
    const std::int64_t extent = e.shape()[axis];
    const std::int64_t step = std::array{1, -1, 2, -3}[static_cast<std::size_t>(between(random_, 0, 3))];
    const std::int64_t skipped = between(random_, 0, extent / 4);
    const std::int64_t start = step > 0 ? skipped : extent - 1 - skipped;
    follow(axis, start, step, (extent - skipped - 1) / std::abs(step) + 1);
    std::array<vkx::range, 4> ranges;
    ranges[static_cast<std::size_t>(axis)] = {start, std::nullopt, step};
    return e.slice(ranges[0], ranges[1], ranges[2], ranges[3]);
  }

  auto take(const auto& e) {
    const int axis = any_axis();
    const std::int64_t extent = e.shape()[axis];
    std::vector<std::int64_t> indices(static_cast<std::size_t>(between(random_, 1, extent + 1)));
    for (std::int64_t& index : indices) index = between(random_, -extent, extent - 1);
    expected = expected.taken(indices, axis);
    return vkx::take(e, vkx::from_host(indices), axis);
  }

  auto reshape(const auto& e) {
    std::shuffle(expected.extents.begin(), expected.extents.end(), random_);
    return e.reshape(expected.extents);
  }

  void check(const auto& e) const {
    REQUIRE(e.to_vector() == expected.values);
    // The values are small whole numbers, so every order of addition is exact.
    std::vector<float> row_sums;
    for (auto row = expected.values.begin(); row != expected.values.end(); row += expected.extents[3])
      row_sums.push_back(std::accumulate(row, row + expected.extents[3], 0.0F));
    REQUIRE(vkx::sum(e, 3).to_vector() == row_sums);
    REQUIRE(vkx::sum(e).item() == std::accumulate(row_sums.begin(), row_sums.end(), 0.0F));
  }

 private:
  /// A long one, where there is one.
  int any_axis() {
    int axis = 0;
    for (int tries = 0; tries == 0 || (tries < 8 && expected.extents[axis] == 1); ++tries)
      axis = static_cast<int>(between(random_, 0, 3));
    return axis;
  }

  void follow(int axis, std::int64_t start, std::int64_t step, std::int64_t count) {
    std::vector<std::int64_t> indices;
    for (std::int64_t i = 0; i < count; ++i) indices.push_back(start + i * step);
    expected = expected.taken(indices, axis);
  }

  std::mt19937& random_;
};

void check_nesting(std::mt19937& random, int pattern, std::int64_t size) {
  const vkx::shape drawn = test::random_shape(random, size);
  vkx::shape extents{1, 1, 1, 1};
  std::copy_backward(drawn.begin(), drawn.end(), extents.end());
  const auto a = test::random_view<float>(random, extents, true);
  const auto b = test::random_view<float>(random, extents, true);
  const bool is_sum = pattern % 2 == 0;
  plain start{extents, {}};
  for (std::size_t i = 0; i < a.offsets.size(); ++i) start.values.push_back(a.at(i) - (is_sum ? b.at(i) : 0));
  INFO("pattern ", pattern, " on shape ", extents);

  random_steps on(random, start);
  switch (pattern) {
    case 0: return on.check(on.slice(on.roll(on.roll(a.view - b.view))));
    case 1: return on.check(on.roll(on.slice(on.roll(a.view))));
    case 2: return on.check(on.slice(on.take(on.roll(a.view - b.view))));
    case 3: return on.check(on.roll(on.take(on.take(a.view))));
    default: return on.check(on.reshape(on.take(on.reshape(on.roll(a.view - b.view)))));
  }
}

}  // namespace

DEVICE_TEST("nestings of take, roll, slice and reshape over any view") {
  std::mt19937 random(9);
  // Each new mix of access patterns costs a software driver a compilation.
  for (int round = 0; round < (dev.is_cpu() ? 1000 : 10); ++round)
    check_nesting(random, round % 5, round % 7 == 0 ? 100'000 : 2000);
}

DEVICE_TEST("stencils of every width and reach, in place and of mixed types") {
  std::mt19937 random(5);
  const std::array<vkx::shape, 6> grids{
      {{1, 300, 64}, {3, 70, 257}, {2, 5, 5000}, {1, 2, 40'001}, {1, 1, 70'000}, {9, 700, 3}}};
  for (const vkx::shape& extents : grids) {
    for (int round = 0; round < (dev.is_cpu() ? 4 : 1); ++round) {
      const auto noise = vkx::random::uniform<float>(extents, random());
      const vkx::tensor<std::int16_t> x = vkx::cast<std::int16_t>(noise * 1000);
      const vkx::tensor<float> y = vkx::cast<float>(x);
      const plain start{extents, y.to_vector()};
      std::vector<float> expected = start.values;
      const auto rolled = [&](const auto& e, int axis) {
        const std::int64_t shift = between(random, -3, 3) * (round == 3 ? 11 : 1);
        std::vector<std::int64_t> indices(static_cast<std::size_t>(extents[axis]));
        std::iota(indices.begin(), indices.end(), -shift);
        std::ranges::transform(expected, start.taken(indices, axis).values, expected.begin(), std::plus());
        return vkx::roll(e, shift, axis);
      };
      const vkx::tensor<float> old = y.clone();
      y += rolled(x, 0) + rolled(old, 1) + rolled(x, 2) + rolled(old, 2);
      REQUIRE_MESSAGE(y.to_vector() == expected, "shape ", extents, ", round ", round);
    }
  }
}

DEVICE_TEST("a diagonal crosses two wraps at once") {
  const auto x = vkx::arange<float>(16).reshape({4, 4});
  CHECK_VALUES(vkx::roll(vkx::roll(x, 1, 0), 2, 1).diagonal(), 14, 3, 4, 9);
  CHECK_VALUES(vkx::roll(vkx::roll(x, 1, 0).diagonal(), 1, 0), 11, 12, 1, 6);
}
