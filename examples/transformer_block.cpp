// One block of a transformer with float16 weights and activations, checked against the same block in float.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <vkx/vkx.hpp>

namespace {

constexpr int tokens = 48;
constexpr int heads = 4;
constexpr int head_width = 16;
constexpr int width = heads * head_width;

template <class T>
class block {
 public:
  using value = vkx::lazy<T>;

  explicit block(const vkx::device& dev)
      : projections_(weights({3, heads, width, head_width}, width, 1, dev)),
        mixing_(weights({heads, head_width, width}, width, 2, dev)),
        widening_(weights({width, 4 * width}, width, 3, dev)),
        narrowing_(weights({4 * width, width}, 4 * width, 4, dev)) {}

  /// `x` is [tokens, width].
  value operator()(value x) const {
    x += vkx::einsum("htd,hdw->tw", attention(normalised(x)), mixing_);
    return x + vkx::matmul(vkx::gelu(vkx::matmul(normalised(x), widening_)), narrowing_);
  }

 private:
  /// Values that float16 holds, so that both blocks have the same ones.
  static vkx::tensor<T> weights(const vkx::shape& extents, int inputs, std::uint64_t seed,
                                const vkx::device& dev) {
    return vkx::cast<T>(
        vkx::cast<vkx::float16>(vkx::random::normal<float>(extents, seed, dev) / std::sqrt(inputs)));
  }

  static value normalised(const value& x) {
    return (x - vkx::mean(x, -1, vkx::keepdims)) * vkx::rsqrt(vkx::var(x, -1, vkx::keepdims) + 1e-5F);
  }

  /// Each token attends to itself and to those before it.
  value attention(const value& x) const {
    const value all = vkx::einsum("tw,phwd->phtd", x, projections_);
    const auto places = vkx::arange<int>(tokens, x.device());
    const value scores =
        vkx::where(places <= places.unsqueeze(1),
                   vkx::matmul(all.slice(0), all.slice(1).matrix_transpose()) / std::sqrt(head_width),
                   -std::numeric_limits<float>::infinity());
    return vkx::matmul(vkx::softmax(scores, -1), all.slice(2));
  }

  vkx::tensor<T> projections_;  // of queries, keys and values
  vkx::tensor<T> mixing_;
  vkx::tensor<T> widening_;
  vkx::tensor<T> narrowing_;
};

}  // namespace

TEST_CASE("float16 keeps three digits, and no token sees a later one") {
  for (const vkx::device& dev : vkx::devices()) {
    const vkx::tensor<vkx::float16> x =
        vkx::cast<vkx::float16>(vkx::random::normal<float>({tokens, width}, 0, dev));
    const block<vkx::float16> layer(dev);
    const vkx::tensor<vkx::float16> y = layer(x);
    const vkx::tensor<float> expected = block<float>(dev)(vkx::cast<float>(x));
    const float error = (vkx::vector_norm(y - expected) / vkx::vector_norm(expected)).item();
    std::cout << dev.name() << ": float16 is " << error << " from float\n";
    CHECK_LT(error, 1e-3);

    x.slice(-1).assign(0);
    const vkx::range earlier{.stop = -1};
    CHECK(vkx::all(vkx::eval(layer(x)).slice(earlier) == y.slice(earlier)).item());
  }
}
