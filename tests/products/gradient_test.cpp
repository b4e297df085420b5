// The gradients of products, against those of the same values written as sums of broadcasts.
#include "tests/support/products.hpp"

using test::are_equal;
using test::whole_numbers;
using vkx::matmul;
using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

template <class T>
vkx::lazy<T> by_sum(const vkx::lazy<T>& a, const vkx::lazy<T>& b) {
  return vkx::sum(a.unsqueeze(-1) * b.unsqueeze(-3), -2);
}

using function = std::function<value(const value&, const value&)>;

/// The first derivatives, and those of their squares' sum.
std::vector<tensor<float>> derivatives(const function& f, const tensor<float>& a, const tensor<float>& b) {
  const auto loss = [&](const value& x, const value& y) -> value { return vkx::sum(vkx::square(f(x, y))); };
  const auto steepness = [&](const value& x, const value& y) -> value {
    const auto [dx, dy] = vkx::grad(loss, x, y);
    return vkx::sum(dx * x) + vkx::sum(dy);
  };
  const auto [da, db] = vkx::grad(loss, a, b);
  const auto [dda, ddb] = vkx::grad(steepness, a, b);
  return {da, db, dda, ddb};
}

void check_alike(const function& f, const function& plain, const vkx::shape& left, const vkx::shape& right) {
  INFO(left, " and ", right);
  const auto found = derivatives(f, whole_numbers(left, 1), whole_numbers(right, 2));
  const auto expected =
      derivatives(plain, whole_numbers(left, 1).to(vkx::cpu()), whole_numbers(right, 2).to(vkx::cpu()));
  for (std::size_t i = 0; i < found.size(); ++i)
    CHECK_MESSAGE(are_equal(found[i], expected[i]), "derivative ", i);
}

}  // namespace

DEVICE_TEST("matmul, to the second order") {
  const function product = [](const value& a, const value& b) -> value { return matmul(a, b); };
  check_alike(product, by_sum<float>, {5, 4}, {4, 3});
  check_alike(product, by_sum<float>, {2, 1, 3, 4}, {3, 4, 2});
  check_alike(product, [](const value& a, const value& x) -> value { return vkx::sum(a * x, -1); }, {3, 4},
              {4});
  check_alike(product, by_sum<float>, {3, 1}, {1, 2});
}

DEVICE_TEST("einsum, windows and conv, to the second order") {
  check_alike([](const value& a, const value& b) -> value { return vkx::einsum("ii,ij,kl->j", a, b, b); },
              [](const value& a, const value& b) -> value {
                return vkx::sum(a.diagonal().unsqueeze(1) * b, 0) * vkx::sum(b);
              },
              {2, 2}, {2, 2});
  const function by_slices = [](const value& x, const value& w) -> value {
    const std::int64_t taps = w.shape()[2];
    value total = 0 * x.slice(vkx::ellipsis, vkx::range{taps - 1});
    for (std::int64_t tap = 0; tap < taps; ++tap)
      total += w.slice(0, 0, tap) * x.slice(vkx::ellipsis, vkx::range{tap, tap + total.shape()[2]});
    return total;
  };
  for (const int taps : {2, 5}) {
    check_alike([](const value& x, const value& w) -> value { return vkx::conv(x, w); }, by_slices, {2, 1, 6},
                {1, 1, taps});
    check_alike([&](const value& x,
                    const value& w) -> value { return vkx::vecdot(vkx::sliding_window(x, taps, 2), w); },
                by_slices, {2, 1, 6}, {1, 1, taps});
  }
  const auto [counts] =
      vkx::grad([](const auto& x) { return vkx::sliding_window(x, 2, 0); }, whole_numbers({3, 2}));
  CHECK_VALUES(counts, 1, 1, 2, 2, 1, 1);
}

DEVICE_TEST("a shared weight's gradient is not stored for each matrix of a batch") {
  const value w = whole_numbers({6, 7}, 1);
  const tensor<float> x = whole_numbers({9, 5, 6}, 2);
  const auto [dw] = vkx::grad([&](const value& own) { return vkx::square(matmul(x, own)); }, w);
  CHECK_EQ(vkx::explain(dw).find("(9, 6, 7)"), std::string::npos);
}

DEVICE_TEST("complex factors are conjugated, and 16-bit ones are read as they are") {
  using complex = std::complex<float>;
  const auto of = [](const auto& product) {
    const auto loss = [&](const vkx::lazy<complex>& a, const vkx::lazy<complex>& b) {
      return vkx::real(product(a, b) * complex(1, 2));
    };
    return vkx::grad(loss, whole_numbers<complex>({3, 4}, 1), whole_numbers<complex>({4, 2}, 2));
  };
  const auto [da, db] = of([](const auto& a, const auto& b) { return matmul(a, b); });
  const auto [expected_da, expected_db] = of(by_sum<complex>);
  CHECK(are_equal(da, expected_da));
  CHECK(are_equal(db, expected_db));

  const tensor<vkx::float16> x = whole_numbers<vkx::float16>({3, 4}, 1);
  const auto [dw] =
      vkx::grad([&](const auto& w) { return matmul(x, w); }, whole_numbers<vkx::float16>({4, 2}, 2));
  CHECK(are_equal(dw, vkx::sum(x, 0).unsqueeze(1).broadcast_to({4, 2})));
}
