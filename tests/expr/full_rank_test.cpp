// No step inside vkx may need a ninth axis. Each result is compared with that of the same elements at rank 3.
#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

/// No two of its axes merge.
tensor<float> at_rank_8() {
  return vkx::eval(vkx::random::uniform<float>({2, 2, 2, 2, 2, 2, 2, 2}, 1)).transpose();
}

void check_alike(const std::function<value(const value&)>& function) {
  const tensor<float> x = at_rank_8();
  const auto [result, gradient] = vkx::value_and_grad(function, x);
  const auto [flat_result, flat_gradient] = vkx::value_and_grad(function, x.clone().reshape({64, 2, 2}));
  const auto is_near = [](const tensor<float>& a, const tensor<float>& b) {
    return vkx::all(vkx::abs(a.reshape({-1}) - b.reshape({-1})) <= 1e-6F * vkx::abs(b.reshape({-1}))).item();
  };
  CHECK(is_near(result, flat_result));
  CHECK(is_near(gradient, flat_gradient));
}

}  // namespace

DEVICE_TEST("whatever is valid at rank 8 works, with its gradient") {
  const tensor<float> x = at_rank_8();
  CHECK(vkx::sum(x, {}).to_vector() == x.to_vector());
  CHECK(vkx::argmax(x, -1).to_vector() == vkx::argmax(x.reshape({-1, 2}), -1).to_vector());
  CHECK_EQ(vkx::nonzero(x > 0).shape(), vkx::shape{8, 256});
  const tensor<int> picks = {1, 1, 0};
  check_alike([](const value& v) { return vkx::max(v, {}); });
  check_alike([](const value& v) { return vkx::prod(v, {-1, -2}); });
  check_alike([](const value& v) { return vkx::var(v, -2); });
  check_alike([](const value& v) { return vkx::logsumexp(v, -1, vkx::keepdims); });
  check_alike([](const value& v) { return vkx::roll(v, 1, -1) * v; });
  check_alike([&](const value& v) { return vkx::take(v, picks, -2); });
  check_alike([](const value& v) { return vkx::concat({v, v}, -1); });
  check_alike([](const value& v) { return vkx::det(v); });
  check_alike([](const value& v) { return vkx::inv(v); });
  check_alike([](const value& v) { return vkx::solve(v, v * v); });
}
