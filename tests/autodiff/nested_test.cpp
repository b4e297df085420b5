// grad of lazy values, of vectors, and of grad.
#include "tests/support/test.hpp"

using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

using function = std::function<value(const value&)>;

function derivative(const function& f) {
  return [=](const value& x) { return std::get<0>(vkx::grad(f, x)); };
}

/// Row `i` is the gradient of element `i` of the gradient.
tensor<float> hessian(const function& f, const tensor<float>& x) {
  std::vector<tensor<float>> rows(static_cast<std::size_t>(x.size()));
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = std::get<0>(vkx::vjp(derivative(f), vkx::eye<float>(x.size()).slice(i).reshape(x.shape()), x));
  return vkx::stack(rows);
}

}  // namespace

DEVICE_TEST("derivatives of any order") {
  function f = [](const value& x) { return x * x * x * x; };
  const tensor<float> x = {0, 2};
  for (const auto& expected : std::vector<std::vector<float>>{{0, 32}, {0, 48}, {0, 48}, {24, 24}, {0, 0}}) {
    f = derivative(f);
    CHECK(f(x).to_vector() == expected);
  }
  // With generic lambdas, and through map.
  const auto cube = [](auto v) { return vkx::map([](auto a, auto b) { return a * a * b; }, v, v * 2); };
  CHECK_VALUES(std::get<0>(vkx::grad([&](auto v) { return std::get<0>(vkx::grad(cube, v)); }, x)), 0, 24);
}

DEVICE_TEST("a second derivative survives where the first is zero or flat") {
  const auto second = [](const function& f, const tensor<float>& x) { return derivative(derivative(f))(x); };
  CHECK_VALUES(second([](const value& x) { return vkx::pow(x, 2); }, {0, -3}), 2, 2);
  CHECK_VALUES(second([](const value& x) { return vkx::logaddexp(x, 0); }, {-900, 0, 900}), 0, 0.25, 0);
  const auto slope = [](auto x) {
    return std::get<0>(vkx::grad([](auto v) { return vkx::softplus(v); }, x));
  };
  CHECK_LT(std::abs(std::get<0>(vkx::grad(slope, tensor<double>{40})).item() / 4.248354255e-18 - 1), 1e-9);
}

DEVICE_TEST("nested variables are not confused") {
  const tensor<float> one = {1};
  const auto outer = [](const value& x) {
    return x * std::get<0>(vkx::grad([&](const value& y) { return x + y; }, x));
  };
  CHECK_VALUES(std::get<0>(vkx::grad(outer, one)), 1);
  const auto capturing = [&](auto x) {
    return std::get<0>(vkx::grad([&](auto y) { return x * x * y; }, value(one)));
  };
  CHECK_VALUES(std::get<0>(vkx::grad(capturing, tensor<float>{3})), 6);
  const auto dropping = [&](const value& x) {
    return std::get<0>(vkx::grad([&](auto y) { return x * y; }, one));
  };
  CHECK_REFUSES(vkx::grad(dropping, one), vkx::value_error, "pass lazy<T>(x)");
}

DEVICE_TEST("reductions, twice") {
  CHECK_VALUES(hessian([](const value& x) { return vkx::prod(x); }, {0, 0, 5}), 0, 5, 0, 5, 0, 0, 0, 0, 0);
  CHECK_VALUES(hessian([](const value& x) { return vkx::max(x) * vkx::sum(x); }, {1, 2}), 0, 1, 1, 2);
  CHECK_VALUES(hessian([](const value& x) { return vkx::logsumexp(x); }, {3, 3}), 0.25, -0.25, -0.25, 0.25);
  CHECK_VALUES(hessian([](const value& x) { return vkx::var(x); }, {1, 5}), 0.5, -0.5, -0.5, 0.5);
}

DEVICE_TEST("a vector of parameters has a vector of gradients") {
  const std::vector<tensor<float>> parameters{{1, 2}, {3}, {7}};
  int calls = 0;
  const auto f = [&](const std::vector<value>& p, auto scale) {
    ++calls;
    return vkx::sum(p[0] * p[1]) * scale;
  };
  const auto [loss, slopes, by_scale] = vkx::value_and_grad(f, parameters, tensor<float>{2});
  static_assert(std::same_as<decltype(slopes), const std::vector<tensor<float>>>);
  CHECK_VALUES(vkx::concat({loss, slopes[0], slopes[1], slopes[2], by_scale}), 18, 6, 6, 6, 0, 9);
  CHECK_EQ(calls, 1);
  const auto [lazily, unused] =
      vkx::grad(f, std::vector<value>(parameters.begin(), parameters.end()), tensor<float>{1});
  static_assert(std::same_as<decltype(lazily), const std::vector<value>>);
  CHECK_VALUES(vkx::concat(lazily), 3, 3, 3, 0);
}

DEVICE_TEST("concat and stack pass gradients on") {
  const tensor<float> x = {1, 2};
  const auto f = [](auto a) { return vkx::concat({a * 2, a * 3}) * tensor<float>{1, 10, 100, 1000}; };
  CHECK_VALUES(std::get<0>(vkx::grad(f, x)), 302, 3020);
  CHECK_VALUES(hessian([](const value& a) { return vkx::prod(vkx::stack({a, a}, 1), 1); }, x), 2, 0, 0, 2);
}

DEVICE_TEST("nothing drops a gradient silently") {
  const tensor<float> x = {3};
  value kept;
  const auto f = [&](const value& v) {
    kept = v * v;
    CHECK_EQ(kept.item(), 9);
    CHECK_VALUES(kept + 1, 10);
    CHECK_EQ((std::ostringstream() << kept).str(), "[9.]");
    CHECK_REFUSES(vkx::eval(kept), vkx::value_error, "stop_gradient");
    CHECK_REFUSES(vkx::eval(std::vector{kept}), vkx::value_error, "stop_gradient");
    CHECK_REFUSES(x.assign(kept + 1), vkx::value_error, "stop_gradient");
    CHECK_REFUSES(tensor<float>(vkx::sum(kept)), vkx::value_error, "stop_gradient");
    CHECK_VALUES(vkx::eval(kept > 0), true);
    return vkx::eval(vkx::stop_gradient(kept)) * v + vkx::stop_gradient(v);
  };
  CHECK_VALUES(std::get<0>(vkx::grad(f, x)), 9);
  CHECK_VALUES(vkx::eval(kept), 9);  // the gradient has been taken
  CHECK_VALUES(std::get<0>(vkx::grad([](auto v) { return value(vkx::stop_gradient(v)) * v; }, x)), 3);
  CHECK_REFUSES(vkx::grad([](const value& v) { return vkx::tanh_backward(v, v); }, x), vkx::value_error,
                "no gradient");
}

DEVICE_TEST("a 16-bit float is rounded no more often than in its chain") {
  using half = vkx::lazy<vkx::float16>;
  const auto [slope] = vkx::grad([](const half& h) { return h * h * h / 4096; }, tensor<vkx::float16>{512});
  CHECK_VALUES(slope, 192);
}

DEVICE_TEST("sparse arguments take the same way, and the function is called once") {
  const auto s = vkx::to_csr(tensor<float>{{1, 0}, {2, 3}});
  const tensor<float> weights = {10, 100};
  int calls = 0;
  const auto f = [&](auto a, auto w) {
    ++calls;
    return a * a * w;
  };
  CHECK_VALUES(std::get<0>(vkx::value_and_grad(f, s, weights)).values(), 10, 40, 900);
  CHECK_VALUES(std::get<1>(vkx::vjp(f, s, s, weights)), 9, 27);
  CHECK_EQ(calls, 2);
  const auto slope = [&](auto a, auto w) { return vkx::to_dense(std::get<0>(vkx::grad(f, a, w))); };
  const auto [by_values, by_weights] = vkx::grad(slope, s, weights);
  CHECK_VALUES(by_values.values(), 20, 20, 200);
  CHECK_VALUES(by_weights, 6, 6);
}
