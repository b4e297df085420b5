// Loops and tuples in `map`.
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

/// Halves until it is at most 1, and counts the turns.
auto halving(std::int64_t limit) {
  return [=](auto x) {
    return vkx::while_loop([](auto y, auto) { return y > 1; },
                           [](auto y, auto n) {
                             return std::tuple{y / 2, n + 1};
                           },
                           limit, x, 0);
  };
}

}  // namespace

DEVICE_TEST("each element stops on its own, and one kernel gives the whole state") {
  const tensor<float> x = {1, 3, 40, test::inf, test::nan};
  const auto both = vkx::map(halving(100), x);
  CHECK_VALUES(std::get<0>(both), 1, 0.75F, 0.625F, test::inf, test::nan);
  CHECK_VALUES(std::get<1>(both), 0, 2, 6, 100, 0);
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(std::get<0>(both), std::get<1>(both)); }), 1);
  CHECK_VALUES(std::get<1>(vkx::map(halving(0), x)), 0, 0, 0, 0, 0);
  CHECK_EQ(vkx::glsl(std::get<1>(vkx::map(halving(5), x))),
           vkx::glsl(std::get<1>(vkx::map(halving(50000), x))));
  CHECK_REFUSES(std::get<0>(vkx::map(halving(-1), x)).to_vector(), vkx::value_error, "not -1");
}

DEVICE_TEST("variables that change places, a loop in a loop, and a loop in a sum") {
  const auto divisor = [](auto a, auto b) {
    return std::get<0>(vkx::while_loop([](auto, auto y) { return y != 0; },
                                       [](auto x, auto y) {
                                         return std::tuple{y, x % y};
                                       },
                                       64, a, b));
  };
  const tensor<int> n = {1, 6, 7, 12};
  CHECK_VALUES(vkx::map(divisor, n, 8), 1, 2, 1, 4);
  const auto totient = [&](auto m) {
    return std::get<1>(vkx::while_loop([](auto k, auto) { return k > 0; },
                                       [&](auto k, auto count) {
                                         return std::tuple{k - 1, count + (divisor(m, k) == 1)};
                                       },
                                       100, m, 0));
  };
  CHECK_VALUES(vkx::map(totient, n), 1, 2, 6, 4);
  CHECK_VALUES(vkx::max(vkx::map(totient, n) + n + n.slice(0) + n.slice(1) + n.slice(2)), 30);
}

DEVICE_TEST("a loop after a product, and after reductions along rows") {
  const auto turns = [](auto x) { return std::get<1>(halving(100)(x)); };
  const tensor<float> x = vkx::full<float>({40, 64}, 2);
  CHECK(vkx::all(vkx::eval(vkx::map(turns, vkx::matmul(x, x.transpose()))) == 8).item());
  CHECK(vkx::all(vkx::eval(vkx::map(turns, x * vkx::sum(x, 1, vkx::keepdims))) == 8).item());
}

DEVICE_TEST("first derivatives flow through a loop") {
  const tensor<float> x = {0.5F, 3, 2};
  const auto power = [](auto base) {
    return std::get<0>(
        vkx::while_loop([](auto p) { return p < 10; }, [&](auto p) { return p * base; }, 4, base));
  };
  CHECK_VALUES(std::get<0>(vkx::grad([&](auto v) { return vkx::map(power, v); }, x)), 0.3125F, 27, 32);
  CHECK_VALUES(std::get<0>(vkx::grad([](auto v) { return std::get<0>(vkx::map(halving(9), v)); }, x)), 1,
               0.25F, 0.5F);
  CHECK_VALUES(std::get<0>(vkx::grad(
                   [](const vkx::lazy<float>& v) { return std::get<0>(vkx::map(halving(9), v)); }, x)),
               1, 0.25F, 0.5F);
}

DEVICE_TEST("a long loop is right, or throws") {
  const auto counts = std::get<1>(vkx::map(halving(200000), tensor<float>{test::inf}));
  const std::string outcome = test::message_of<vkx::device_error>([&] { CHECK_EQ(counts.item(), 200000); });
  CHECK((outcome == "(nothing was thrown)" || outcome.find("ended a loop early") != std::string::npos));
}
