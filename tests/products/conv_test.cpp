// conv and its gradients, against plain loops.
#include "tests/support/products.hpp"

using test::whole_numbers;
using vkx::conv_options;
using vkx::shape;
using vkx::tensor;

namespace {

struct by_loops {
  std::vector<float> y, dx, dw;

  /// In two dimensions. The gradients are for the upstream `dy`.
  by_loops(const tensor<float>& input, const tensor<float>& weights, const tensor<float>& upstream,
           const conv_options& o)
      : y(upstream.size()), dx(input.size()), dw(weights.size()) {
    const std::vector<float> x = input.to_vector(), w = weights.to_vector(), dy = upstream.to_vector();
    const shape in = input.shape(), taps = weights.shape(), out = upstream.shape();
    for (std::int64_t to = 0; to < upstream.size(); ++to) {
      const shape at = vkx::detail::index_at(to, out);
      const std::int64_t each = weights.size() / taps[0];
      for (std::int64_t tap = at[1] * each; tap < (at[1] + 1) * each; ++tap) {
        const shape own = vkx::detail::index_at(tap, taps);
        const std::int64_t row = at[2] * o.stride[0] + own[2] * o.dilation[0] - o.padding[0];
        const std::int64_t column = at[3] * o.stride[1] + own[3] * o.dilation[1] - o.padding[1];
        if (row < 0 || row >= in[2] || column < 0 || column >= in[3]) continue;
        const std::int64_t channel = at[1] / (taps[0] / o.groups) * taps[1] + own[1];
        const std::int64_t from = ((at[0] * in[1] + channel) * in[2] + row) * in[3] + column;
        y[to] += x[from] * w[tap];
        dx[from] += dy[to] * w[tap];
        dw[tap] += dy[to] * x[from];
      }
    }
  }
};

void check_conv(const shape& input, const shape& weights, const conv_options& options) {
  INFO(input, " with ", weights);
  const tensor<float> x = whole_numbers(input, 1);
  const tensor<float> w = whole_numbers(weights, 2);
  const tensor<float> y = vkx::conv(x, w, options);
  const tensor<float> dy = whole_numbers(y.shape(), 3);
  const by_loops expected(x, w, dy, options);
  CHECK(y.to_vector() == expected.y);
  const auto [dx, dw] =
      vkx::grad([&](const auto& a, const auto& b) { return vkx::conv(a, b, options) * dy; }, x, w);
  CHECK(dx.to_vector() == expected.dx);
  CHECK(dw.to_vector() == expected.dw);
}

}  // namespace

DEVICE_TEST("strides, padding, dilation and groups") {
  check_conv({2, 3, 18, 21}, {5, 3, 3, 3}, {{1, 1}, {1, 1}, {1, 1}});
  check_conv({1, 4, 9, 12}, {3, 4, 2, 3}, {{2, 3}, {0, 2}, {2, 1}});
  check_conv({3, 4, 7, 6}, {6, 2, 3, 2}, {{1, 2}, {1, 0}, {1, 2}, 2});
  check_conv({2, 8, 12, 12}, {8, 1, 3, 3}, {{1, 1}, {1, 1}, {1, 1}, 8});
  check_conv({2, 6, 5, 5}, {4, 6, 1, 1}, {{1, 1}, {0, 0}, {1, 1}});
}

DEVICE_TEST("one dimension, and one number for all axes") {
  const tensor<float> x = vkx::arange<float>(1, 6).reshape({1, 1, 5});
  CHECK_VALUES(vkx::conv(x, tensor<float>{{{1, 10}}}), 21, 32, 43, 54);
  CHECK_VALUES(vkx::conv(x, tensor<float>{{{1, 10}}}, {.stride = {2}, .padding = {1}}), 10, 32, 54);
  CHECK_EQ(vkx::conv(whole_numbers({1, 1, 8, 6}), whole_numbers({2, 1, 3, 3}), {.stride = {2}}).shape(),
           shape{1, 2, 3, 2});
  CHECK_EQ(vkx::eval(vkx::conv(whole_numbers({0, 1, 8}), whole_numbers({2, 1, 3}))).shape(), shape{0, 2, 6});
}

DEVICE_TEST("the windows are never stored, and what follows is fused") {
  const tensor<float> x = whole_numbers({2, 3, 10, 10}, 1);
  const tensor<float> w = whole_numbers({4, 3, 3, 3}, 2);
  const auto layer = vkx::relu(vkx::conv(x, w) + whole_numbers({4, 1, 1}));
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(layer); }), 1);
  CHECK_EQ(vkx::explain(layer).find("temporary"), std::string::npos);
}

DEVICE_TEST("what does not fit is refused") {
  const tensor<float> x = whole_numbers({1, 4, 5, 5});
  const tensor<float> w = whole_numbers({2, 4, 3, 3});
  CHECK_REFUSES(vkx::conv(x.slice(0), w), vkx::shape_error, "must be (n, c, ...) and (out, c / groups, ...)");
  CHECK_REFUSES(vkx::conv(x, w, {.groups = 2}), vkx::shape_error, "do not make 2 groups");
  CHECK_REFUSES(vkx::conv(x, w, {.groups = 0}), vkx::value_error, "at least one group");
  CHECK_REFUSES(vkx::conv(x, w, {.stride = {0}}), vkx::value_error, "the stride (0,) must be from 1");
  CHECK_REFUSES(vkx::conv(x, w, {.padding = {1, 1, 1}}), vkx::shape_error, "must have 1 number or 2");
  CHECK_REFUSES(vkx::conv(x, w, {.dilation = {3}}), vkx::shape_error, "do not fit shape (1, 4, 5, 5)");
}
