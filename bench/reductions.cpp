// vkx's side of the reductions.
#include "bench/harness.hpp"

namespace {

using bench::data;
using bench::large;
using bench::side;

void add_sum(const char* workload, const vkx::shape& extents, int axis) {
  bench::add_vkx(workload, 4 * large, [=](const vkx::device& dev) {
    return [axis, x = data(extents, 1, dev)] { vkx::eval(vkx::sum(x, axis)); };
  });
}

void add_workloads() {
  add_sum("sum_rows", {large / side, side}, 1);
  add_sum("sum_columns", {large / side, side}, 0);
  add_sum("sum_short_rows", {large / 4, 4}, 1);
  bench::add_vkx("squared_distance", 8 * large, [](const vkx::device& dev) {
    return [x = data({large}, 1, dev), y = data({large}, 2, dev)] { vkx::sum(vkx::square(x - y)).item(); };
  });
  bench::add_vkx("softmax", 8 * large, [](const vkx::device& dev) {
    return [x = data({large / side, side}, 1, dev), y = vkx::empty<float>({large / side, side}, dev)] {
      y.assign(vkx::softmax(x, -1));
    };
  });
}

const bench::suite listed(add_workloads);

}  // namespace
