// Each op's second derivatives, against central differences of its first. The CPU alone runs these: the
// slopes are those that every device has just been tested with.
#include "tests/support/op_gradients.hpp"

using namespace test::op_gradients;
using vkx::lazy;
using vkx::tensor;

namespace {

/// A real function, so that complex ops need nothing more than real ones.
template <class T>
using loss = std::function<lazy<double>(const std::vector<lazy<T>>&)>;

template <class T>
void check_curvature(std::string_view name, std::size_t arity, const loss<T>& f, accuracy::interval smooth) {
  INFO(name);
  constexpr double step = 0x1p-20;
  const auto gradient_at = [&](const std::vector<lazy<T>>& at) {
    return vkx::concat(std::get<0>(vkx::grad(f, at)));
  };
  const auto sampled = [](std::size_t seed, accuracy::interval within) {
    return as_tensor<T>(sample(static_cast<unsigned>(seed), within, !std::floating_point<T>), vkx::cpu());
  };
  std::vector<tensor<T>> centre;
  std::vector<tensor<T>> direction;
  std::vector<lazy<T>> ahead;
  std::vector<lazy<T>> behind;
  for (std::size_t i = 0; i < arity; ++i) {
    centre.push_back(sampled(1 + i, smooth));
    direction.push_back(sampled(7 + i, {0.5, 1}));
    ahead.emplace_back(centre[i] + step * direction[i]);
    behind.emplace_back(centre[i] + -step * direction[i]);
  }
  const samples got =
      widened(vkx::concat(std::get<0>(vkx::vjp(gradient_at, vkx::concat(direction), centre))));
  const samples high = widened(gradient_at(ahead));
  const samples low = widened(gradient_at(behind));
  for (std::size_t i = 0; i < got.size(); ++i) {
    const complex expected = (high[i] - low[i]) / (2 * step);
    REQUIRE_LE(std::abs(got[i] - expected), 1e-7 * (1 + std::abs(expected) + std::abs(high[i])));
  }
}

template <std::size_t Arity, class T, class Call>
void check_second(std::string_view name, Call call, accuracy::interval smooth) {
  const auto f = [&](const std::vector<lazy<T>>& x) -> lazy<double> {
    lazy y = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return call(x[I]...);
    }(std::make_index_sequence<Arity>{});
    if constexpr (std::same_as<decltype(y), lazy<double>>) {
      return y;
    } else {
      return vkx::real(y * complex(1, 2));
    }
  };
  check_curvature<T>(name, Arity, f, smooth);
}

}  // namespace

CPU_TEST("every op in double") {
  accuracy::for_each_op(
      []<class Row>(const Row& row) { check_second<Row::arity, double>(row.name, row.call, row.smooth); });
  check_second<2, double>("arithmetic", arithmetic, {0.5, 2});
}

CPU_TEST("the complex ops that have no complex derivative") {
  check_second<2, complex>("arithmetic", arithmetic, {0.5, 2});
  check_second<2, complex>("parts", parts, {-2, 2});
}
