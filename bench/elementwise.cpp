// vkx's side of the elementwise workloads.
#include "bench/harness.hpp"

namespace {

using bench::data;
using bench::large;
using bench::side;
using vkx::range;
using vkx::tensor;

/// Times `z.assign(expression(x, y))` on tensors of one shape.
void add_binary(const char* workload, const vkx::shape& extents, int tensors_moved, const auto& expression) {
  const std::int64_t size = vkx::detail::checked_size(workload, extents);
  bench::add_vkx(workload, 4 * size * tensors_moved, [=](const vkx::device& dev) {
    const tensor<float> x = data(extents, 1, dev);
    const tensor<float> y = data(extents, 2, dev);
    return [=, z = vkx::empty_like(expression(x, y))] { z.assign(expression(x, y)); };
  });
}

const auto chain = [](const auto& x, const auto& y) {
  return vkx::tanh(1.5F * x + 0.25F) * vkx::sigmoid(y) + x;
};

void add_unfused_chain() {
  bench::add_vkx("chain_op_by_op", 12 * large, [](const vkx::device& dev) {
    return [x = data({large}, 1, dev), y = data({large}, 2, dev), s = vkx::empty<float>({large}, dev),
            z = vkx::empty<float>({large}, dev)] {
      z.assign(1.5F * x);
      z += 0.25F;
      z.assign(vkx::tanh(z));
      s.assign(vkx::sigmoid(y));
      z *= s;
      z += x;
    };
  });
}

void add_workloads() {
  add_binary("copy", {large}, 2, [](const auto& x, const auto&) { return x; });
  add_binary("add", {large}, 3, [](const auto& x, const auto& y) { return x + y; });
  add_binary("tanh", {large}, 2, [](const auto& x, const auto&) { return vkx::tanh(x); });
  add_binary("chain", {large}, 3, chain);
  add_binary("chain_1024", {1024 * bench::scale}, 3, chain);
  add_binary("transpose_add", {large / side, side}, 3, [](const auto& x, const auto& y) {
    return x.reshape({side, -1}).transpose() + y;
  });
  add_binary("short_rows", {large / 3, 3}, 2, [](const auto& x, const auto& y) { return x + y.slice(0); });
  add_binary("shifted", {large}, 2, [](const auto& x, const auto&) {
    return x.slice(range{.start = 1}) + x.slice(range{.stop = -1});
  });
  add_unfused_chain();
  for (const int power : {13, 14, 15, 16}) {  // either side of where threads start
    const std::string workload = "add_2^" + std::to_string(power);
    add_binary(workload.c_str(), {bench::scale << power}, 3,
               [](const auto& x, const auto& y) { return x + y; });
  }
  bench::add_vkx("chain_fresh", 12 * large, [](const vkx::device& dev) {
    return [x = data({large}, 1, dev), y = data({large}, 2, dev), z = tensor<float>()]() mutable {
      z = chain(x, y);
    };
  });
  bench::add_vkx("adam", 14 * large, [](const vkx::device& dev) {
    return [w = data({large / 2}, 1, dev), m = data({large / 2}, 2, dev),
            v = vkx::ones<float>({large / 2}, dev), g = data({large / 2}, 3, dev)] {
      const auto mean = 0.9F * m + 0.1F * g;
      const auto power = 0.999F * v + 0.001F * vkx::square(g);
      vkx::tie(w, m, v).assign(w - 1e-3F * mean / (vkx::sqrt(power) + 1e-8F), mean, power);
    };
  });
  bench::add_vkx("chain_grad", 20 * large, [](const vkx::device& dev) {
    return [x = data({large}, 1, dev), y = data({large}, 2, dev), g = data({large}, 3, dev)] {
      vkx::vjp(chain, g, x, y);
    };
  });
}

const bench::suite listed(add_workloads);

}  // namespace
