// Sorting, selecting and searching, against the standard library.
#include <algorithm>
#include <numeric>

#include "tests/support/test.hpp"

using test::inf;
using vkx::tensor;

namespace {

template <class T>
void check_against_stable_sort(const tensor<T>& rows, std::int64_t k) {
  const std::int64_t n = rows.shape()[1];
  INFO(rows.shape(), ", k = ", k);
  const std::vector<T> all = rows.to_vector();
  std::vector<T> ascending = all;
  std::vector<std::int64_t> descending(all.size());
  for (std::int64_t first = 0; first < rows.size(); first += n) {
    std::stable_sort(&ascending[first], &ascending[first] + n);
    std::iota(&descending[first], &descending[first] + n, 0);
    std::stable_sort(&descending[first], &descending[first] + n,
                     [&](auto i, auto j) { return all[first + i] > all[first + j]; });
  }
  const auto places = vkx::from_host(descending, rows.shape());
  CHECK(vkx::sort(rows).to_vector() == ascending);
  CHECK(vkx::argsort(rows, vkx::descending).to_vector() == descending);
  CHECK(vkx::topk(rows, k).indices.to_vector() == places.slice(vkx::ellipsis, vkx::range{0, k}).to_vector());
}

}  // namespace

DEVICE_TEST("NaN comes last, and ties keep their order") {
  const tensor<float> x = {2, -test::nan, 0, -0.0F, -inf, test::nan, 1};
  CHECK_VALUES(vkx::argsort(x), 4, 2, 3, 6, 0, 1, 5);
  CHECK_VALUES(vkx::argsort(x, 0, vkx::descending), 1, 5, 0, 6, 2, 3, 4);
  CHECK_VALUES(vkx::sort(x), -inf, 0, -0.0F, 1, 2, test::nan, test::nan);
  CHECK_VALUES(vkx::signbit(vkx::sort(x, vkx::descending)), true, false, false, false, false, true, true);
  CHECK_VALUES(vkx::topk(x, 3).values, test::nan, test::nan, 2);
  CHECK_VALUES(vkx::sort(tensor<std::int8_t>{{3, -1}, {-128, 2}}, 0), -128, -1, 3, 2);
  CHECK_EQ(vkx::eval(vkx::sort(vkx::zeros<float>({2, 0}))).size(), 0);
  CHECK_EQ(vkx::eval(vkx::topk(x, 0).values).size(), 0);
  CHECK_REFUSES(vkx::topk(x, 8), vkx::value_error, "k is 8");
}

DEVICE_TEST("short and long rows, with many ties and with few") {
  for (const std::int64_t n : {1, 2, 7, 33, 200, 5000, 70000}) {
    const vkx::shape extents{n < 5000 ? 5 : 1, n};
    check_against_stable_sort<float>(vkx::random::normal<float>(extents, 1), (n + 9) / 10);
    check_against_stable_sort<float>(vkx::cast<float>(vkx::random::integers<int>(extents, -3, 4, 2)),
                                     std::min<std::int64_t>(n, 3));
    // A few far values leave the rest equal in their leading digits.
    const auto modest = vkx::random::integers<std::int64_t>(extents, -500, 500, 3);
    check_against_stable_sort<std::int64_t>(
        vkx::where(modest % 100 == 0, modest * (std::int64_t{1} << 53), modest), n / 2);
  }
  check_against_stable_sort<float>(vkx::arange<float>(3000).unsqueeze(0), 16);
}

DEVICE_TEST("medians and quantiles") {
  CHECK_VALUES(vkx::median(tensor<float>{1, inf, inf, inf}), inf);
  CHECK_VALUES(vkx::median(tensor<float>{3e38F, 3e38F}), 3e38F);
  CHECK_VALUES(vkx::median(tensor<float>{1, test::nan, 2}), test::nan);
  CHECK_VALUES(vkx::median(tensor<std::int8_t>{{1, 9}, {4, 2}}, 0), 2.5F, 5.5F);
  CHECK_VALUES(vkx::quantile(tensor<float>{{4, 0, 8}, {1, inf, 1}}, 0.25, 1), 2, 1);
  CHECK_VALUES(vkx::quantile(tensor<float>{1, inf}, 0), 1);
  CHECK_REFUSES(vkx::quantile(tensor<float>{1}, 1.5), vkx::value_error, "from 0 to 1");
  CHECK_REFUSES(vkx::median(vkx::zeros<float>({0})), vkx::value_error, "no elements");
}

DEVICE_TEST("searching, and the distinct values") {
  const tensor<float> sorted = {-inf, 0, 1, 1, 3, test::nan};
  const tensor<float> wanted = {{1, -0.0F, 2}, {test::nan, -inf, inf}};
  CHECK_VALUES(vkx::searchsorted(sorted, wanted), 2, 1, 4, 5, 0, 5);
  CHECK_VALUES(vkx::searchsorted(sorted, wanted, vkx::side::right), 4, 2, 4, 6, 1, 5);
  CHECK_VALUES(vkx::searchsorted(vkx::zeros<float>({0}), tensor<float>{1}), 0);
  CHECK_VALUES(vkx::isin(wanted, sorted), true, true, false, false, true, false);
  const auto [values, inverse, counts] = vkx::unique(tensor<float>{test::nan, 1, -0.0F, test::nan, 0, 1});
  CHECK_VALUES(vkx::abs(values), 0, 1, test::nan);
  CHECK_VALUES(inverse, 2, 1, 0, 2, 0, 1);
  CHECK_VALUES(counts, 2, 2, 2);
  CHECK_EQ(vkx::unique(vkx::zeros<float>({0, 2})).inverse.shape(), vkx::shape{0, 2});
  CHECK_VALUES(vkx::extract(wanted > 0, wanted), 1, 2, inf);
}

DEVICE_TEST("a gradient follows each value to its place") {
  const tensor<float> x = {3, 1, 2, 9};
  CHECK_VALUES(std::get<0>(vkx::grad([&](auto v) { return vkx::sort(v) * x; }, x)), 2, 3, 1, 9);
  CHECK_VALUES(std::get<0>(vkx::grad([](auto v) { return vkx::topk(v, 2).values + vkx::median(v); }, x)), 2,
               0, 1, 1);
}

DEVICE_TEST("indices and counts need no 64-bit integers of the device") {
  const tensor<float> x = vkx::random::normal<float>({5000}, 1);
  const auto before = dev.stats();
  const tensor<std::int64_t> order = vkx::argsort(x);
  vkx::grad([&](auto v) { return vkx::square(vkx::take(v, order)); }, x);
  vkx::eval(vkx::histogram(x, 8, -1, 1), vkx::count_nonzero(x), vkx::random::permutation(9, 1));
  vkx::unique(x);
  CHECK_EQ(dev.stats().cpu_fallbacks, before.cpu_fallbacks);
}
