// The CPU's loops along rows: of every length around a vector's, and beside values that reductions made.
#include <complex>

#include "tests/support/test.hpp"

using vkx::keepdims;
using vkx::range;
using vkx::tensor;

namespace {

constexpr std::array lengths{1,  2,   3,   4,   6,   15,  16,  17,   33,   63,   64,
                             65, 100, 128, 255, 256, 272, 513, 1040, 9000, 65601};

/// Small whole numbers, so that sums are exact in any order.
template <class T>
tensor<T> numbers(std::int64_t rows, std::int64_t columns) {
  std::vector<T> values(static_cast<std::size_t>(rows * columns));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<T>(static_cast<float>(i * i % 1009 % 17));
  return vkx::from_host(values, {rows, columns}, vkx::cpu());
}

template <class T>
void check_row_sums(const tensor<T>& x, const auto& sums) {
  std::vector<T> expected(static_cast<std::size_t>(x.shape()[0]));
  for (std::int64_t i = 0; i < x.size(); ++i) expected.begin()[i / x.shape()[1]] += x.data()[i];
  CHECK(sums.to_vector() == expected);
}

/// Both a row's and a column's reductions may appear, and `weights` repeats along rows without being one.
auto normalised(const tensor<float>& x, const auto& top, const auto& total, const tensor<float>& weights) {
  return (x - top / 3) / vkx::sqrt(total + 1) * weights + top;
}

}  // namespace

TEST_CASE("each element of a row counts once") {
  for (const int length : lengths) {
    INFO("rows of ", length);
    const auto reals = numbers<float>(37, length);
    check_row_sums(reals, vkx::sum(reals, 1));
    check_row_sums(reals, vkx::sum(reals * 1, 1));
    const auto integers = numbers<std::int64_t>(17, length);
    check_row_sums(integers, vkx::sum(integers, 1));
    const tensor<std::complex<float>> pairs = reals * std::complex<float>(1, -2);
    check_row_sums(pairs, vkx::sum(pairs, 1));
  }
}

TEST_CASE("an update changes each element once, whatever is left after the last whole vector") {
  for (const int length : lengths) {
    INFO("rows of ", length);
    const auto whole = numbers<float>(3, length + 1);
    std::vector<float> expected = whole.to_vector();
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] += i % (length + 1) == 0 ? 0 : 1;
    whole.slice(range{}, range{1}) += 1;
    CHECK(whole.to_vector() == expected);
  }
}

TEST_CASE("short rows are read up to their end and no further") {  // which a sanitizer sees
  for (int length = 2; length < 8; ++length) {
    for (const int rows : {16, 17, 18, 33}) {
      std::vector<float> values = numbers<float>(rows, length).to_vector();
      const auto x = vkx::borrow(values.data(), {rows, length});
      check_row_sums(x, vkx::sum(x, 1));
    }
  }
}

TEST_CASE("a NaN in any lane reaches the maximum") {
  const auto x = numbers<float>(83, 83);
  x.diagonal().assign(test::nan);
  CHECK(vkx::all(vkx::isnan(vkx::max(x, 1))).item());
}

TEST_CASE("a reduction inside a kernel gives what its stored result gives") {
  for (const int length : lengths) {
    for (const auto& axes : {std::pair(1, 1), {1, 0}, {0, 1}}) {
      INFO("rows of ", length, ", axes ", axes.first, " and ", axes.second);
      const tensor<float> x = numbers<float>(7, length + 1).slice(range{}, range{.start = 1});
      const auto weights = numbers<float>(7, 1);
      const auto top = vkx::max(x, axes.first, keepdims);
      const auto total = vkx::sum(x, axes.second, keepdims);
      const tensor<float> expected = normalised(x, vkx::eval(top), vkx::eval(total), weights);
      const auto fused = normalised(x, top, total, weights);
      CHECK(fused.to_vector() == expected.to_vector());
      CHECK(vkx::max(fused, 1).to_vector() == vkx::max(expected, 1).to_vector());
      x.assign(fused);
      CHECK(x.to_vector() == expected.to_vector());
    }
  }
}

TEST_CASE("a column repeats along rows of any length, and no further") {
  for (const int length : {2, 3, 4, 5, 15, 17, 40}) {
    INFO("rows of ", length);
    const auto column = numbers<std::uint8_t>(70, 1);
    for (const int gap : {0, 1}) {
      const auto whole = vkx::full<std::uint8_t>({71, length + gap}, 99, vkx::cpu());
      const auto part = whole.slice(range{0, 70}, range{0, length});
      part.assign(column);
      CHECK(vkx::all(part == column).item());
      CHECK_EQ(vkx::sum(whole == 99).item(), whole.size() - part.size());
    }
  }
}

TEST_CASE_TEMPLATE("each column of short rows is read to its end and no further", T, float, double) {
  for (const int columns : {2, 3, 4, 5}) {
    for (int rows = 1; rows < 70; ++rows) {
      const std::vector<T> exactly_as_long = numbers<T>(rows, columns).to_vector();
      const auto x = vkx::borrow(exactly_as_long.data(), {rows, columns});
      for (const int column : {0, columns - 1}) {
        std::vector<T> expected(static_cast<std::size_t>(rows));
        for (int row = 0; row < rows; ++row) expected[row] = x(row, column) + 1;
        CHECK((x.slice(range{}, column) + 1).to_vector() == expected);
      }
    }
  }
}
