// Large enough to run a slab at a time. The same steps, each evaluated alone, are the reference.
#include <atomic>

#include "tests/support/test.hpp"

using vkx::keepdims;
using vkx::range;
using vkx::tensor;

namespace {

/// Small whole numbers, so that sums are exact in any order.
tensor<float> numbers(const vkx::shape& extents) {
  std::vector<float> values(static_cast<std::size_t>(vkx::detail::checked_size("test", extents)));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 1009 % 17);
  return vkx::from_host(values, extents, vkx::cpu());
}

/// `settled` is applied to each reduction.
auto centred(const tensor<float>& x, const vkx::shape& axes, const auto& settled) {
  const auto top = settled(vkx::max(x, axes, keepdims));
  return x - top + settled(vkx::sum(x - top, axes, keepdims));
}

auto fused(const tensor<float>& x, const vkx::shape& axes) { return centred(x, axes, std::identity()); }

std::vector<float> apart(const tensor<float>& x, const vkx::shape& axes) {
  return centred(x, axes, [](const auto& e) { return vkx::eval(e); }).to_vector();
}

/// Whether `x - sum(x, axes)` starts to subtract while its sum still has elements to read.
bool interleaves_its_passes(const tensor<float>& x, const vkx::shape& axes) {
  std::atomic<bool> has_subtracted = false;
  std::atomic<bool> read_after_that = false;
  const auto read = [&](auto value) {
    if (has_subtracted) read_after_that = true;
    return value;
  };
  const auto subtract = [&](auto value, auto total) {
    has_subtracted = true;
    return value - total;
  };
  vkx::eval(vkx::map(subtract, x, vkx::sum(vkx::map(read, x), axes, keepdims)));
  return read_after_that;
}

}  // namespace

TEST_CASE("the passes take turns on slabs where the rows allow it, and only there") {
  CHECK(interleaves_its_passes(numbers({1031, 1100}), {1}));
  CHECK(interleaves_its_passes(numbers({400'001, 3}), {1}));
  CHECK(interleaves_its_passes(numbers({70, 130, 131}), {1, 2}));
  CHECK_FALSE(interleaves_its_passes(numbers({1031, 1100}), {0}));
  CHECK_FALSE(interleaves_its_passes(numbers({9, 130'000}), {1}));
}

TEST_CASE("slabs give what whole passes give") {
  const std::vector<std::array<vkx::shape, 2>> cases{
      {{{1031, 1100}, {1}}},      {{{1031, 1100}, {0}}},   {{{3, 401, 1000}, {2}}},    {{{400'001, 3}, {1}}},
      {{{70, 130, 131}, {1, 2}}}, {{{70, 130, 131}, {1}}}, {{{70, 130, 131}, {0, 2}}}, {{{9, 130'000}, {1}}},
      {{{23, 50'000}, {1}}},      {{{33, 33, 1000}, {2}}}};
  for (const auto& each : cases) {
    const vkx::shape& extents = each[0];
    const vkx::shape& axes = each[1];
    INFO("shape ", extents, ", axes ", axes);
    const tensor<float> x = numbers(extents);
    const auto before = vkx::cpu().stats().dispatches;
    const tensor<float> y = fused(x, axes);
    CHECK_EQ(vkx::cpu().stats().dispatches, before + 3);
    CHECK(y.to_vector() == apart(x, axes));
  }
}

TEST_CASE("each slab finds its own part of views and of broadcast operands") {
  const tensor<float> x =
      numbers({19, 60, 1003}).slice(range{.step = -1}, range{.start = 3}, range{.start = 2});
  const tensor<float> padded = numbers({19, 58, 1010});
  const tensor<float> target = padded.slice(range{}, range{.start = 1}, range{5, 1006});
  const tensor<float> plain = centred(x, {2}, [](const auto& e) { return vkx::eval(e); });
  for (const vkx::shape& extents : {vkx::shape{1001}, {57, 1}, {19, 1, 1001}, {19, 1, 1}}) {
    INFO("weights of shape ", extents);
    const tensor<float> weights = numbers(extents) + 1;
    target.assign(fused(x, {2}) * weights);
    CHECK(target.to_vector() == (plain * weights).to_vector());
  }
}

TEST_CASE("a slab never reads what another has written, or has yet to write") {
  const tensor<float> x = numbers({1100, 1100});
  const tensor<float> later = x.slice(range{.start = 100});
  const tensor<float> earlier = x.slice(range{.stop = -100});
  for (const tensor<float>& target : {later, earlier}) {
    const std::vector<float> expected = apart(earlier, {1});
    target.assign(fused(earlier, {1}));
    CHECK(target.to_vector() == expected);
    x.assign(numbers(x.shape()));
  }
  const tensor<float> sums = vkx::sum(x, 1);
  CHECK((x - vkx::sum(x, 1)).to_vector() == (x - sums).to_vector());
  CHECK((x - vkx::sum(x, 1, keepdims).slice(range{.step = -1})).to_vector() ==
        (x - sums.slice(range{.step = -1}).unsqueeze(1)).to_vector());
}
