// Random graphs with shared values. Their values are checked against plain loops, and their first and second
// derivatives against differences of those.
#include <random>

#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

constexpr int n = 5;
using matrix = std::array<double, std::size_t{n} * n>;

struct instruction {
  unsigned what;
  std::size_t a;  ///< Earlier values.
  std::size_t b;
};

using program = std::vector<instruction>;
constexpr unsigned kinds = 12;
constexpr std::array<int, n> picks{3, 0, 3, 4, 1};

/// Operands are mostly recent values, so graphs are deep, and sometimes any, so they are wide as well.
program random_program(std::mt19937& random, std::size_t length) {
  program made;
  for (std::size_t known = 2; made.size() < length; ++known) {
    const auto pick = [&] { return known - 1 - random() % (random() % 4 == 0 ? known : 2); };
    made.push_back({static_cast<unsigned>(random() % kinds), pick(), pick()});
  }
  return made;
}

value in_graph(unsigned what, const value& a, const value& b) {
  switch (what) {
    case 0: return (a + b) * 0.5F;
    case 1: return a * b;
    case 2: return vkx::tanh(a - b * 2);
    case 3: return a.transpose();
    case 4: return vkx::roll(a, 2, 1);
    case 5: return vkx::take(a, vkx::from_host(picks, a.device()), 0);
    case 6: return (a - vkx::mean(b, 1, vkx::keepdims)) * 0.5F;
    case 7: return a * vkx::mean(b, 0);
    case 8: return a.slice(range{.step = -1}, 1).broadcast_to({n, n});
    case 9: return vkx::concat({a.slice(range{2, n}), b.slice(range{0, 2})});
    case 10: return a.reshape({-1}).slice(range{.step = -1}).reshape({n, n});
    default: return a * b.diagonal().unsqueeze(1);
  }
}

double in_loops(unsigned what, const matrix& a, const matrix& b, int i, int j) {
  const auto at = [](const matrix& m, int row, int column) { return m.begin()[row * n + column]; };
  double mean = 0;
  for (int k = 0; k < n; ++k) mean += (what == 6 ? at(b, i, k) : at(b, k, j)) / n;
  switch (what) {
    case 0: return (at(a, i, j) + at(b, i, j)) / 2;
    case 1: return at(a, i, j) * at(b, i, j);
    case 2: return std::tanh(at(a, i, j) - at(b, i, j) * 2);
    case 3: return at(a, j, i);
    case 4: return at(a, i, (j + n - 2) % n);
    case 5: return at(a, picks.begin()[i], j);
    case 6: return (at(a, i, j) - mean) / 2;
    case 7: return at(a, i, j) * mean;
    case 8: return at(a, n - 1 - j, 1);
    case 9: return i < n - 2 ? at(a, i + 2, j) : at(b, i + 2 - n, j);
    case 10: return at(a, n - 1 - i, n - 1 - j);
    default: return at(a, i, j) * at(b, i, i);
  }
}

std::vector<value> all_values(const program& code, const value& x, const value& y) {
  std::vector<value> known{x, y};
  for (const instruction& each : code) known.push_back(in_graph(each.what, known[each.a], known[each.b]));
  return known;
}

std::vector<matrix> all_values(const program& code, const matrix& x, const matrix& y) {
  std::vector<matrix> known{x, y};
  for (const instruction& each : code) {
    matrix next;
    for (int at = 0; at < n * n; ++at)
      next.begin()[at] = in_loops(each.what, known[each.a], known[each.b], at / n, at % n);
    known.push_back(next);
  }
  return known;
}

/// Every third value counts, so that little of a graph is dead or has decayed to nothing.
template <class Value>
std::vector<Value> wanted_of(const std::vector<Value>& known) {
  std::vector<Value> wanted;
  for (std::size_t i = known.size() % 3 + 2; i < known.size(); i += 3) wanted.push_back(known[i]);
  return wanted;
}

matrix random_matrix(std::mt19937& random) {
  matrix made;
  for (double& element : made) element = static_cast<double>(random() % 256) / 128 - 1;
  return made;
}

void check_close(const tensor<float>& got, const matrix& expected, double tolerance) {
  double largest = 1;
  for (const double element : expected) largest = std::max(largest, std::abs(element));
  const std::vector<float> found = got.to_vector();
  for (std::size_t i = 0; i < expected.size(); ++i)
    REQUIRE_LE(std::abs(found[i] - expected[i]), tolerance * largest);
}

void check_program(std::mt19937& random, std::size_t length) {
  const program code = random_program(random, length);
  const matrix x = random_matrix(random);
  const matrix y = random_matrix(random);
  const matrix direction = random_matrix(random);
  const auto uploaded = [](const matrix& m) { return vkx::from_host<float>(m, {n, n}); };

  const std::vector<matrix> expected = wanted_of(all_values(code, x, y));
  const std::vector<tensor<float>> got = vkx::eval(wanted_of(all_values(code, uploaded(x), uploaded(y))));
  for (std::size_t i = 0; i < got.size(); ++i) check_close(got[i], expected[i], 1e-5);

  constexpr double step = 1e-4;
  const auto slopes_at = [&](double along) {
    matrix slopes{};
    for (std::size_t moved = 0; moved < slopes.size(); ++moved) {
      for (const double side : {step, -step}) {
        matrix at = x;
        for (std::size_t i = 0; i < at.size(); ++i) at[i] += along * direction[i] + (i == moved ? side : 0);
        for (const matrix& each : wanted_of(all_values(code, at, y))) {
          for (const double element : each) slopes[moved] += element * element / (2 * side);
        }
      }
    }
    return slopes;
  };
  matrix curvature = slopes_at(step);
  const matrix behind = slopes_at(-step);
  for (std::size_t i = 0; i < curvature.size(); ++i) curvature[i] = (curvature[i] - behind[i]) / (2 * step);

  const auto loss = [&](const value& own) {
    value total = vkx::zeros<float>({});
    for (const value& each : wanted_of(all_values(code, own, uploaded(y)))) total += each * each;
    return total;
  };
  const auto gradient = [&](const value& own) { return std::get<0>(vkx::grad(loss, own)); };
  check_close(std::get<0>(vkx::grad(loss, uploaded(x))), slopes_at(0), 1e-4);
  check_close(std::get<0>(vkx::vjp(gradient, uploaded(direction), uploaded(x))), curvature, 1e-3);
}

}  // namespace

DEVICE_TEST("random graphs") {
  const char* const more = std::getenv("VKX_TEST_GRAPHS");
  const int count = more != nullptr ? std::atoi(more)
                    : dev.is_cpu()  ? 60
                                    : 3;  // each needs dozens of new shaders
  for (int seed = 0; seed < count; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(static_cast<unsigned>(seed));
    check_program(random, seed % 20 == 19 ? 150 : 4 + random() % 12);
  }
}
