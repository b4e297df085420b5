// A loop that is cut into segments gives the same bits, and computes once what is named twice.
#include "tests/support/test.hpp"

using test::values_of;
using vkx::range;
using floats = vkx::tensor<float>;

namespace {

floats numbers(const vkx::shape& extents, int seed) {
  return vkx::random::normal<float>(extents, seed, vkx::cpu());
}

constexpr auto step = [](const auto& x) { return vkx::tanh(x) * 0.9F + 0.1F; };

}  // namespace

CPU_TEST("a long chain gives what its passes give") {
  for (const int count : {1, 31, 512, 1000, 40'001}) {
    const floats x = numbers({count}, 1);
    floats passes = x;
    for (int i = 0; i < 3; ++i) passes = step(passes);
    CHECK_EQ(values_of(vkx::sum(step(step(step(x))))), values_of(vkx::sum(passes * 1)));
    x.assign(step(step(step(x))));
    CHECK(x.to_vector() == passes.to_vector());
  }
}

CPU_TEST("what is named twice is computed once, wherever its operand lies") {
  const floats x = numbers({64, 256}, 1);
  int calls = 0;
  const auto counted = [&](auto each) {
    ++calls;
    return each + 1;
  };
  const auto calls_for = [&](const auto& e) {
    calls = 0;
    vkx::eval(e);
    return calls;
  };
  for (const floats& operand : {x, x.slice(range{}, range{0, 128}), x.slice(range{}, range{0, 256, 2})}) {
    const auto twice = vkx::map(counted, operand);
    const int once = calls_for(twice);
    CHECK_GT(once, 0);
    CHECK_EQ(calls_for(twice * twice + twice), once);
    CHECK_EQ(calls_for(vkx::sum(twice * twice, 1)), once);
  }
}

CPU_TEST("what only looks alike is computed apart") {
  const floats x = numbers({70, 96}, 1);
  const auto check = [](const auto& a, const auto& b) {
    CHECK((a - b + a).to_vector() == (vkx::eval(a) - vkx::eval(b) + vkx::eval(a)).to_vector());
  };
  const auto bent = [](const floats& each, float scale) { return vkx::exp(each * scale); };
  check(bent(x, 1), bent(numbers({70, 96}, 2), 1));
  check(bent(x, 1), bent(x, 2));
  check(bent(x, 1), bent(x[0], 1));  // they start at one address
  const auto shifted = [&](float by) { return vkx::map([by](auto each) { return each + by; }, x); };
  check(shifted(1), shifted(2));
}

CPU_TEST("a segment may hold truth values, and may use what is constant along a row") {
  const floats x = numbers({70, 96}, 1);
  const auto is_high = vkx::map([](auto each) { return each > 0; }, x);
  CHECK(vkx::all((is_high && is_high) == (x > 0)).item());
  const auto weights = vkx::exp(x - vkx::max(x, 1, vkx::keepdims) / 2);
  const floats stored = weights;
  CHECK((weights * weights).to_vector() == (stored * stored).to_vector());
}
