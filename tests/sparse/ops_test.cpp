// Sparse ops and gradients, against the dense ones.
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

template <class T>
void check_tan(const tensor<T>& dense) {
  const auto tan = [](const auto& x) { return vkx::tan(x); };
  const tensor<T> upstream = dense.transpose();
  const std::vector<T> values = tan(dense).to_vector();
  const auto gradient = std::get<0>(vkx::vjp(tan, upstream, dense));
  const auto check = [&](const auto& s) {
    CHECK(vkx::to_dense(tan(s)).to_vector() == values);
    const std::vector<T> expected = gradient.reshape({-1}).slice(vkx::range{1, 4}).to_vector();
    CHECK(std::get<0>(vkx::vjp(tan, upstream, s)).values().to_vector() == expected);
  };
  check(vkx::to_coo(dense));
  check(vkx::to_csr(dense));
}

}  // namespace

DEVICE_TEST("tan and its gradient equal the dense ones, in both formats") {
  check_tan<float>({{0, 0.5}, {-2, 1e6}});
  check_tan<double>({{0, 0.5}, {-2, 1e6}});
  check_tan<std::complex<float>>({{0, std::complex(0.5, 1.0)}, {-2, std::complex(1.0, 100.0)}});
  check_tan<std::complex<double>>({{0, std::complex(0.5, 1.0)}, {-2, std::complex(1.0, 100.0)}});
}

DEVICE_TEST("a chain is one kernel over the stored values, and shares the pattern") {
  const auto chain = [](const auto& x) {
    using namespace vkx;
    const auto angles = atanh(asinh(tanh(sinh(atan(asin(tan(sin(x))))))));
    return pow(leaky_relu(relu6(relu(abs(expm1(log1p(square(sqrt(2 * angles))))))), 0.5) / 3, 1.5) * -1;
  };
  const tensor<float> dense = {{0.25, 0}, {0, 0.5}};
  const auto s = vkx::to_csr(dense);
  const auto before = dev.stats();
  const vkx::csr<float> result = vkx::eval(chain(s));
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);
  CHECK_EQ(dev.stats().bytes_in_use, before.bytes_in_use + 8);
  CHECK_EQ(dev.stats().cpu_fallbacks, before.cpu_fallbacks);
  CHECK(vkx::to_dense(result).to_vector() == chain(dense).to_vector());
  CHECK_VALUES(vkx::cast<int>(vkx::sign(result)).values(), -1, -1);
}

DEVICE_TEST("gradients keep their argument's pattern") {
  const auto s = vkx::to_coo(tensor<float>{{1, 0, 2}, {0, 3, 4}});
  const auto t = vkx::to_coo(tensor<float>{{10, 20, 0}, {0, 0, 40}});
  const tensor<float> weights = {5, 6, 7};
  const auto [value, ds, dt, dw] =
      vkx::value_and_grad([](auto a, auto b, auto w) { return vkx::sum(a * w + a * b - b); }, s, t, weights);
  CHECK_VALUES(value, 165);
  CHECK_VALUES(ds.values(), 15, 7, 6, 47);
  CHECK_VALUES(dt.values(), 0, -1, 3);
  CHECK_VALUES(dw, 1, 3, 6);

  const auto square = [](auto a) { return vkx::square(a); };
  CHECK_VALUES(std::get<0>(vkx::grad(square, s)).values(), 2, 4, 6, 8);
  CHECK_VALUES(std::get<0>(vkx::vjp(square, t, s)).values(), 20, 0, 0, 320);
  CHECK_VALUES(std::get<0>(vkx::vjp(square, s, s)).values(), 2, 8, 18, 32);
  CHECK_REFUSES(vkx::vjp(square, vkx::to_coo(weights), s), vkx::shape_error, "upstream has shape (3,)");
}
