#include <random>

#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

namespace {

using square = std::vector<std::vector<double>>;

square without(square m, std::size_t row, std::size_t column) {
  m.erase(m.begin() + static_cast<std::ptrdiff_t>(row));
  for (auto& kept : m) kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(column));
  return m;
}

double by_minors(const square& m) {
  double total = m.empty() ? 1 : 0;
  for (std::size_t j = 0; j < m.size(); ++j) {
    if (m[0][j] != 0) total += (j % 2 == 0 ? 1 : -1) * m[0][j] * by_minors(without(m, 0, j));
  }
  return total;
}

tensor<float> cofactors(const tensor<float>& a) {
  return std::get<0>(vkx::grad([](auto m) { return vkx::det(m); }, a));
}

}  // namespace

DEVICE_TEST("the gradient of det is the cofactor matrix, at any rank") {
  std::mt19937 random(3);
  for (const std::size_t n : {1U, 2U, 3U, 4U, 7U}) {
    std::vector<float> elements;
    std::vector<double> expected;
    for (int matrix = 0; matrix < 40; ++matrix) {  // sparse enough that most are singular
      square m(n, std::vector<double>(n));
      for (auto& row : m) {
        for (double& value : row)
          elements.push_back(
              static_cast<float>(value = random() % (n + 1) < 2 ? static_cast<double>(1 + random() % 2) : 0));
      }
      for (std::size_t i = 0; i < n * n; ++i)
        expected.push_back(((i / n + i % n) % 2 == 0 ? 1 : -1) * by_minors(without(m, i / n, i % n)));
    }
    const std::vector<float> got = cofactors(vkx::from_host(elements, {40, n, n})).to_vector();
    for (std::size_t i = 0; i < got.size(); ++i)
      REQUIRE(std::abs(got[i] - expected[i]) < 1e-6 * (8 + std::abs(expected[i])));
  }
}

DEVICE_TEST("singular matrices, small and large, beside regular ones") {
  for (const int n : {2, 4, 40, 100}) {
    const tensor<float> batch = vkx::eye<float>(n).broadcast_to({4, n, n}).clone();
    const auto expected = vkx::zeros<float>({4, n, n});
    batch.slice(0, range{0, 2}, range{0, 2}).assign(tensor<float>{{1, 2}, {2, 4}});
    expected.slice(0, range{0, 2}, range{0, 2}).assign(tensor<float>{{4, -2}, {-2, 1}});
    expected.slice(1).diagonal().assign(1);
    batch.slice(2).assign(0);  // a shift: every pivot is zero, and yet the rank is n - 1
    batch.slice(2, range{.stop = -1}, range{.start = 1}).diagonal().assign(1);
    expected.slice(2, -1, 0).assign(-1);
    batch.slice(3).diagonal().slice(range{.step = n - 1}).assign(0);
    INFO("order ", n);
    CHECK(cofactors(batch).to_vector() == expected.to_vector());
  }
}

DEVICE_TEST("slogdet, inv and solve against central differences") {
  using complex = std::complex<double>;
  const auto f = [](auto a, auto b) {
    const auto [sign, logarithm] = vkx::slogdet(a);
    return vkx::sum(vkx::real(vkx::det(a) + sign * complex(1, 2)) + logarithm) +
           vkx::sum(vkx::imag(vkx::inv(a) * b)) + vkx::sum(vkx::real(vkx::solve(a, b)));
  };
  const auto waves = [](int first, const vkx::shape& extents) {
    std::vector<complex> values;
    for (int i = first; i < first + 18; ++i) values.emplace_back(std::sin(i * i), std::cos(3 * i));
    return vkx::from_host(values)
        .slice(range{0, vkx::detail::checked_size("test", extents)})
        .reshape(extents);
  };
  const std::array<tensor<complex>, 2> operands{waves(1, {2, 3, 3}), waves(30, {2, 1, 3, 3})};
  const auto [da, db] = vkx::grad(f, operands[0], operands[1]);
  for (std::size_t moved = 0; moved < 2; ++moved) {
    const std::vector<complex> got = (moved == 0 ? da : db).to_vector();
    const std::array on_host{operands[0].to(vkx::cpu()).clone(), operands[1].to(vkx::cpu()).clone()};
    for (std::size_t i = 0; i < got.size(); ++i) {
      complex& element = on_host[moved].data()[i];
      const complex centre = element;
      complex expected;
      for (const complex step : {complex(1e-6), complex(-1e-6), complex(0, 1e-6), complex(0, -1e-6)}) {
        element = centre + step;
        expected += step * f(on_host[0], on_host[1]).item() / 2e-12;
      }
      element = centre;
      REQUIRE(std::abs(got[i] - expected) < 1e-7 * (1 + std::abs(expected)));
    }
  }
}
