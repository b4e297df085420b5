// Gradients through views, reductions and map, and in other types than float.
#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

namespace {

template <class Function, class T>
tensor<T> gradient(const Function& function, const tensor<T>& x) {
  return std::get<0>(vkx::grad(function, x));
}

}  // namespace

DEVICE_TEST("views send each gradient back to its element") {
  const tensor<float> x = {{1, 2}, {3, 4}};
  const tensor<float> weights = {10, 100};
  CHECK_VALUES(gradient([&](auto a) { return a.transpose().slice(1, range{.step = -1}) * weights; }, x), 0,
               100, 0, 10);
  CHECK_VALUES(gradient([&](auto a) { return (a * a).diagonal() * weights + a.reshape({4}).slice(1); }, x),
               20, 2, 0, 800);
  CHECK_VALUES(gradient(
                   [&](auto a) {
                     return a.unsqueeze(-1).broadcast_to({3, 2, 2, 2}) * weights;
                   },
                   x),
               330, 330, 330, 330);
  CHECK_VALUES(gradient([&](auto a) { return a.slice(range{0, 0}); }, x), 0, 0, 0, 0);
}

DEVICE_TEST("extremes share between ties, and products survive zeros") {
  const tensor<float> x = {{2, 0, 3}, {0, 0, 5}, {4, 4, 1}};
  CHECK_VALUES(gradient([](auto a) { return vkx::max(a, 1); }, x), 0, 0, 1, 0, 0, 1, 0.5F, 0.5F, 0);
  CHECK_VALUES(gradient([](auto a) { return vkx::prod(a, 1); }, x), 0, 6, 0, 0, 0, 0, 4, 4, 16);
}

DEVICE_TEST("a reduction in the middle of a chain") {
  const tensor<float> x = {{1, 3}, {5, 5}};
  CHECK_VALUES(gradient([](auto a) { return vkx::stddev(a, 1); }, x), -0.5F, 0.5F, 0, 0);
  const tensor<float> level = {{1000, 1000}, {0, -test::inf}};
  CHECK_VALUES(gradient([](auto a) { return vkx::logsumexp(a, -1); }, level), 0.5F, 0.5F, 1, 0);
  CHECK_VALUES(gradient([&](auto a) { return vkx::softmax(a, 1) * x; }, level), -0.5F, 0.5F, 0, 0);
}

DEVICE_TEST("map differentiates its lambda") {
  const auto op = [](auto a, auto b, auto constant) {
    auto h = constant;
    for (int i = 0; i < 2; ++i) h = h * a + b;
    h *= 2;
    return vkx::where(a < 0, vkx::sqrt(-a), h);
  };
  const tensor<float> x = {3, -4};
  const auto [dx, dy] =
      vkx::grad([&](auto a, auto b) { return vkx::map(op, a, b * 10, 5); }, x, tensor<float>{1});
  CHECK_VALUES(dx, 80, -0.25F);
  CHECK_VALUES(dy, 80);
}

DEVICE_TEST("complex gradients are upstream times the conjugate derivative") {
  using complex = std::complex<float>;
  const tensor<complex> z = {complex(1, 2)};
  const tensor<complex> upstream = {complex(0, 1)};
  const auto f = [](auto a, auto scale) { return a * a * scale + vkx::conj(a); };
  const auto direct = vkx::vjp(f, upstream, z, tensor<float>{2});
  const auto mapped =
      vkx::vjp([&](auto a, auto scale) { return vkx::map(f, a, scale); }, upstream, z, tensor<float>{2});
  for (const auto& [dz, dscale] : {direct, mapped}) {
    CHECK_VALUES(dz, complex(8, 3));
    CHECK_VALUES(dscale, 4);
  }
}

DEVICE_TEST("each gradient has its argument's type") {
  const tensor<vkx::float16> half = {3};
  const auto [dh, dd] =
      vkx::grad([](auto a, auto b) { return vkx::sum(a * a * b); }, half, vkx::full<double>({4000}, 0.5));
  static_assert(std::same_as<decltype(dh), const tensor<vkx::float16>> &&
                std::same_as<decltype(dd), const tensor<double>>);
  CHECK_VALUES(dh, 12'000);
  CHECK_VALUES(dd.slice(-1), 9);
}
