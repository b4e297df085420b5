// Reductions along rows and their users as one shader, against the same steps evaluated one by one.
#include "tests/support/test.hpp"

using vkx::keepdims;
using vkx::range;
using vkx::tensor;

namespace {

/// Small whole numbers, so that no order of summing rounds.
tensor<float> numbers(const vkx::shape& extents) {
  return vkx::floor(8 * vkx::random::uniform<float>(extents, 1));
}

auto spread(const auto& x) { return vkx::sum(vkx::max(x, -1, keepdims) - x, -1, keepdims) - x; }

tensor<float> spread_in_steps(const tensor<float>& x) {
  const tensor<float> most = vkx::max(x, -1, keepdims);
  const tensor<float> total = vkx::sum(most - x, -1, keepdims);
  return total - x;
}

bool has_few_buffers() {
  const char* const mode = std::getenv("VKX_TEST_MODE");
  return mode != nullptr && std::string(mode) == "minimum";
}

}  // namespace

DEVICE_TEST("softmax and layer normalisation are one dispatch on a GPU") {
  if (dev.is_cpu()) return;
  for (const int length : {3, 130, 4096, 32'768}) {
    const tensor<float> x = numbers({5, length});
    INFO("rows of ", length);
    CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(vkx::softmax(x, -1)); }), 1);
    if (has_few_buffers()) continue;
    const auto normal = (x - vkx::mean(x, -1, keepdims)) * vkx::rsqrt(vkx::var(x, -1, keepdims) + 1e-5F);
    CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(normal); }), 1);
  }
}

DEVICE_TEST("every row gets its own results, whatever its length") {
  for (const int length : {2, 4, 7, 33, 512, 1023, 4096, 5000, 32'769}) {
    INFO("rows of ", length);
    const tensor<float> x = numbers({3, 7, length});
    CHECK(vkx::all(tensor<float>(spread(x)) == spread_in_steps(x)).item());
  }
}

DEVICE_TEST("rows may be strided, written in place, or not the innermost axis") {
  const tensor<float> whole = numbers({40, 300});
  for (const tensor<float>& x : {whole.slice(range{1, 40, 3}, range{299, 0, -2}), whole.transpose(), whole}) {
    const tensor<float> expected = spread_in_steps(x);
    x.assign(spread(x));
    CHECK(vkx::all(x == expected).item());
    whole.assign(numbers({40, 300}));
  }
}

DEVICE_TEST("a destination that a step gathers from is read before it is written") {
  const tensor<int> x = vkx::arange<int>(2001 * 8).reshape({2001, 8}) % 5;
  const auto weights = vkx::arange<int>(5);
  const auto reversed = vkx::take(x, vkx::arange<int>(2000, 0, -1), 0);
  const auto shifted = reversed - vkx::max(vkx::take(weights, reversed, 0), -1, keepdims);
  const tensor<int> expected = shifted;
  x.slice(range{1}).assign(shifted);
  CHECK(vkx::all(x.slice(range{1}) == expected).item());
}

DEVICE_TEST("the reductions of one shader may differ in type") {
  const tensor<float> x = numbers({6, 700});
  const auto sevens = vkx::sum(x == vkx::max(x, -1, keepdims), -1, keepdims);
  const tensor<float> fused = x + vkx::cast<float>(sevens);
  const tensor<float> counts = vkx::cast<float>(vkx::eval(vkx::sum(x == 7, -1, keepdims)));
  CHECK(vkx::all(fused == x + counts).item());
}

DEVICE_TEST("rows that span more than a binding stay whole") {
  const auto x = vkx::empty<float>({5, 1 << 23}).slice(range{}, range{0, 100});
  x.assign(numbers({5, 100}));
  CHECK(vkx::all(tensor<float>(spread(x)) == spread_in_steps(x)).item());
}
