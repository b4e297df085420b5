// Chains that a loop builds, beside the same in `map`; and gradients through the graph.
#include "bench/harness.hpp"

namespace {

using bench::data;
using bench::large;
using vkx::keepdims;
using vkx::tensor;
using value = vkx::lazy<float>;

/// The lazy chain is built anew at each run, as a user's loop would build it.
void add_steps(const std::string& workload, std::int64_t size, const auto& step) {
  const auto steps = [=]<class Value>(const Value& x) {
    Value h = x;
    for (int i = 0; i < 40; ++i) h = step(h, x);
    return h;
  };
  const auto add_as = [&](const char* suffix, const auto& make) {
    bench::add_vkx(workload + suffix, 8 * size, [=](const vkx::device& dev) {
      return [=, x = vkx::eval(vkx::tanh(data({size}, 1, dev))), y = vkx::empty<float>({size}, dev)] {
        y.assign(make(x));
      };
    });
  };
  add_as("", [=](const tensor<float>& x) { return steps(value(x)); });
  add_as("_map", [=](const tensor<float>& x) { return vkx::map(steps, x); });
}

void add_residual_gradient(int depth) {
  constexpr std::int64_t width = 256;
  const std::int64_t rows = bench::scale * 1024;
  bench::add_vkx(
      "residual_grad_" + std::to_string(depth), 16 * rows * width * depth, [=](const vkx::device& dev) {
        std::vector<tensor<float>> gains(static_cast<std::size_t>(depth));
        for (tensor<float>& each : gains) each = 0.1F * data({width}, 2, dev);
        const auto loss = [x = data({rows, width}, 1, dev)](const std::vector<value>& p) {
          value h = x;
          for (const value& gain : p)
            h += gain * (h - vkx::mean(h, -1, keepdims)) * vkx::rsqrt(vkx::var(h, -1, keepdims) + 1e-5F);
          return vkx::mean(vkx::square(h));
        };
        return [=] { vkx::grad(loss, gains); };
      });
}

void add_workloads() {
  const auto tanh_step = [](const auto& h, const auto& /*x*/) { return h * 0.5F + vkx::tanh(h); };
  const auto horner_step = [](const auto& h, const auto& x) { return h * x + 0.25F; };
  add_steps("tanh_steps", large / 4, tanh_step);
  add_steps("horner_steps", large, horner_step);
  add_steps("horner_1024", 1024, horner_step);
  bench::add_vkx("chain_grad_lazy", 20 * large, [](const vkx::device& dev) {
    return [x = data({large}, 1, dev), y = data({large}, 2, dev), g = data({large}, 3, dev)] {
      vkx::vjp(
          [](const value& a, const value& b) { return vkx::tanh(1.5F * a + 0.25F) * vkx::sigmoid(b) + a; }, g,
          x, y);
    };
  });
  add_residual_gradient(4);
  add_residual_gradient(40);
}

const bench::suite listed(add_workloads);

}  // namespace
