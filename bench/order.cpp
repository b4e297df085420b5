// Scans, sorts and scatters, beside the standard library on one thread.
#include <algorithm>
#include <numeric>
#include <vector>

#include "bench/harness.hpp"

namespace {

using array = vkx::tensor<float>;

/// `ours(x, y)` and `plain(x, y, count)` both write to `y`.
void add(const std::string& workload, const vkx::shape& extents, void (*ours)(const array&, const array&),
         void (*plain)(const float*, float*, std::int64_t)) {
  const std::int64_t count = extents[0] * extents[1];
  bench::add_vkx(workload, 8 * count, [=](const vkx::device& dev) {
    return [=, x = bench::data(extents, 1, dev), y = vkx::zeros<float>(extents, dev)] { ours(x, y); };
  });
  bench::add(workload, "std", 8 * count, [=] {
    return [=, x = bench::data(extents, 1), y = vkx::zeros<float>(extents, vkx::cpu())] {
      for (std::int64_t first = 0; first < count; first += extents[1])
        plain(x.data() + first, y.data() + first, extents[1]);
    };
  });
}

void add_workloads() {
  const std::int64_t count = bench::large / 8;
  for (const auto& [suffix, length] : {std::pair{"", count}, {"_rows1000", 1000}, {"_rows20", 20}}) {
    const vkx::shape extents{count / length, length};
    add(
        std::string("cumsum") + suffix, extents,
        [](const array& x, const array& y) { y.assign(vkx::cumsum(x, 1)); },
        [](const float* x, float* y, std::int64_t n) { std::inclusive_scan(x, x + n, y); });
    add(
        std::string("sort") + suffix, extents, [](const array& x, const array& y) { y.assign(vkx::sort(x)); },
        [](const float* x, float* y, std::int64_t n) { std::sort(y, std::copy_n(x, n, y)); });
    add(
        std::string("topk") + suffix, extents,
        [](const array& x, const array& y) {
          y.slice(vkx::ellipsis, vkx::range{0, 8}).assign(vkx::topk(x, 8).values);
        },
        [](const float* x, float* y, std::int64_t n) {
          std::partial_sort_copy(x, x + n, y, y + 8, std::greater());
        });
  }
  // The indices are made from the values, so some are far more common than others.
  add(
      "index_add", {1, count},
      [](const array& x, const array& y) {
        y.assign(vkx::index_add(y, vkx::cast<int>(vkx::abs(x[0]) * 1e4), x, 1));
      },
      [](const float* x, float* y, std::int64_t n) {
        for (std::int64_t i = 0; i < n; ++i) y[static_cast<int>(std::abs(x[i]) * 1e4F)] += x[i];
      });
}

const bench::suite listed(add_workloads);

}  // namespace
