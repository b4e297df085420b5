// The ways in which invocations share a pass, at the sizes where one way gives way to another.
#include <numeric>

#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

DEVICE_TEST("a team folds every element of a row once, and nothing beyond it") {
  const tensor<int> numbers = vkx::arange<int>(3 * 50'000).reshape({3, -1}) % 11 + 1;
  const std::vector<int> on_host = numbers.to_vector();
  const tensor<float> x = vkx::cast<float>(numbers);
  // One invocation, teams within and across subgroups, the longest row, and rows that are cut.
  for (const int length : {4, 5, 7, 9, 130, 1023, 4100, 32'768, 32'769, 40'960, 49'999}) {
    INFO("rows of ", length);
    std::vector<float> sums;
    for (auto row = on_host.begin(); row != on_host.end(); row += 50'000)
      sums.push_back(static_cast<float>(std::accumulate(row, row + length, 0)));
    CHECK(vkx::sum(x.slice(range{}, range{0, length}), 1).to_vector() == sums);
  }
}

DEVICE_TEST("teams pass on elements of every width") {
  const auto x = vkx::arange<int>(1, 3001);
  CHECK_VALUES(vkx::sum(x), 4'501'500);
  CHECK_VALUES(vkx::sum(vkx::make_complex(x * 1.0, x * -2.0)), std::complex(4'501'500.0, -9'003'000.0));
}

DEVICE_TEST("a row that spans more than a binding is folded piece by piece") {
  const auto row = vkx::empty<float>({9, 1 << 22}).slice(range{}, 0);
  row.assign(vkx::arange<float>(1, 10));
  CHECK_VALUES(vkx::sum(row), 45);
}

DEVICE_TEST("tiles cover a transpose whose sides are not whole tiles") {
  const auto x = vkx::arange<float>(2 * 71 * 45).reshape({71, 2, 45});
  const auto padded = vkx::zeros<float>({45, 2, 72});
  padded.slice(vkx::ellipsis, range{0, 71}).assign(x.transpose() + 1);
  std::vector<float> expected;
  for (int row = 0; row < 90; ++row) {
    for (int column = 0; column < 71; ++column) {
      const int place = column * 90 + row % 2 * 45 + row / 2;
      expected.push_back(static_cast<float>(place + 1));
    }
    expected.push_back(0);
  }
  CHECK(padded.to_vector() == expected);
}
