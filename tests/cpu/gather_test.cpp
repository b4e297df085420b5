// The CPU's inner loops for take.
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

/// 300 indices, which reach both ends of an axis of 100 from the front and, if they can, from the back.
template <class Index>
std::vector<Index> all_round() {
  std::vector<Index> indices(300);
  for (int i = 0; i < 300; ++i)
    indices.begin()[i] = static_cast<Index>(std::is_signed_v<Index> ? i * 7 % 200 - 100 : i * 7 % 100);
  return indices;
}

}  // namespace

TEST_CASE_TEMPLATE("rows of any length are taken whole", Index, std::int8_t, std::int32_t, std::int64_t,
                   std::uint64_t) {
  const std::vector<Index> indices = all_round<Index>();
  for (const int length : {1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 70, 1100}) {
    std::vector<std::uint8_t> table(static_cast<std::size_t>(100 * length));
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<std::uint8_t>(i % 251);
    std::vector<std::uint8_t> expected;
    for (const Index index : indices) {
      const auto row = table.begin() + (static_cast<std::int64_t>(index) + 100) % 100 * length;
      expected.insert(expected.end(), row, row + length);
    }
    INFO("rows of ", length);
    const auto x = vkx::from_host(table, {100, length}, vkx::cpu());
    CHECK(vkx::take(x, vkx::from_host(indices, vkx::cpu()), 0).to_vector() == expected);
  }
}

TEST_CASE_TEMPLATE("one bad index among many is refused before anything is written", Index, std::int8_t,
                   std::uint8_t, std::int32_t, std::uint64_t) {
  const auto x = vkx::ones<float>({100}, vkx::cpu());
  const auto y = vkx::zeros<float>({300}, vkx::cpu());
  for (const int place : {0, 200, 299}) {
    for (const int bad : {100, -101}) {
      std::vector<Index> indices = all_round<Index>();
      indices.begin()[place] = static_cast<Index>(bad);
      const auto taken = vkx::take(x, vkx::from_host(indices, vkx::cpu()), 0);
      const std::string named = "index " + std::to_string(indices.begin()[place]) + " is out of range";
      CHECK_REFUSES(y.assign(taken), vkx::value_error, named);
      CHECK_REFUSES(vkx::eval(taken), vkx::value_error, named);
    }
  }
  CHECK_EQ(vkx::max(y).item(), 0);
}

TEST_CASE_TEMPLATE("single elements of each size are taken from either end", T, std::int8_t, std::int16_t,
                   float, double, std::complex<double>) {
  std::vector<T> table(100);
  for (int i = 0; i < 100; ++i) table[i] = static_cast<T>(i);
  std::vector<int> indices(1003);
  std::vector<T> expected(indices.size());
  for (int i = 0; i < 1003; ++i) {
    indices[i] = i * 37 % 200 - 100;
    expected[i] = table[i * 37 % 100];
  }
  const auto taken = vkx::take(vkx::from_host(table, vkx::cpu()), vkx::from_host(indices, vkx::cpu()), 0);
  CHECK(taken.to_vector() == expected);
}
