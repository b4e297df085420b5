// Lazy values: what they mean, and what they fuse.
#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

value half_again(const value& x) { return x + x * 0.5F; }

}  // namespace

DEVICE_TEST("nothing runs until a tensor needs the values, and data is read each time") {
  const tensor<float> x = {2, 4};
  value v;
  CHECK_EQ(v.shape(), vkx::shape{0});
  CHECK_EQ(test::dispatches_of(dev,
                               [&] {
                                 v = half_again(x);
                                 v += vkx::sum(v);
                                 v *= 2;
                               }),
           0);
  CHECK_VALUES(v, 24, 30);
  x += 2;
  CHECK_VALUES(vkx::eval(v), 42, 48);
  CHECK_VALUES(x, 4, 6);
  CHECK_REFUSES(v + vkx::ones<float>({3}), vkx::shape_error, "do not broadcast");
}

DEVICE_TEST("results share storage with nothing") {
  const tensor<float> x = {1, 2};
  const value twice = x * 2;
  const std::vector<tensor<float>> all =
      vkx::eval(std::vector<value>{x, twice, twice, value(x).slice(range{}), vkx::sum(x)});
  for (const tensor<float>& each : all) each += 10;
  CHECK_VALUES(vkx::concat({all[0], all[1], all[2], all[3], all[4].unsqueeze(0)}), 11, 12, 12, 14, 12, 14, 11,
               12, 13);
  for (const tensor<float>& each :
       {tensor(vkx::stop_gradient(x)), tensor(vkx::roll(x.slice(range{0, 1}), 1, 0))})
    each += 1;
  CHECK_VALUES(x, 1, 2);
}

DEVICE_TEST("a chain that a loop builds is one pass, with no temporary") {
  const tensor<float> x = vkx::linspace<float>(-1, 1, 3001);
  const auto step = [](auto h, auto input) { return h * 0.5F + vkx::abs(h - input); };
  value h = x;
  for (int i = 0; i < 40; ++i) h = step(h, x);
  const auto in_map = [&](auto input) {
    auto own = input;
    for (int i = 0; i < 40; ++i) own = step(own, input);
    return own;
  };
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(h); }), 1);
  CHECK(h.to_vector() == vkx::map(in_map, x).to_vector());
  CHECK_EQ(vkx::explain(h).find("temporary"), std::string::npos);
  // Views and reductions of it fuse too.
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(vkx::roll(h, 1, 0).slice(range{.step = 2}) + 1); }), 1);
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(vkx::softmax(h, 0)); }), 3);
}

DEVICE_TEST("a new scalar compiles nothing, even one that equals another") {
  const tensor<float> x = {1};
  const auto with = [&](float a, float b) { return (value(x * a) + value(x * b)).item(); };
  CHECK_EQ(with(2, 3), 5);
  const auto before = dev.stats().kernels_compiled;
  CHECK_EQ(with(4, 4), 8);
  CHECK_EQ(dev.stats().kernels_compiled, before);
}

TEST_CASE("a value that is used twice is computed once") {
  int calls = 0;
  const auto counted = [&](auto x) {
    ++calls;
    return x + 1;
  };
  for (const vkx::device& dev : test::devices()) {
    value h = vkx::map(counted, vkx::zeros<float>({1}, dev));
    for (int i = 0; i < 30; ++i) h = h + h;
    calls = 0;
    CHECK_EQ(h.item(), 0x1p30F);
    CHECK_EQ(calls, 1);
  }
}

DEVICE_TEST("every type crosses from one stage to the next") {
  const tensor<std::int8_t> x = {-100, 3, 100};
  const vkx::lazy wrapped = x * 2;
  const vkx::lazy flags = wrapped > 0;
  const vkx::lazy halves = vkx::cast<vkx::float16>(wrapped) / 4;
  const vkx::lazy wide = vkx::make_complex(vkx::cast<double>(halves), vkx::cast<double>(flags));
  using complex = std::complex<double>;
  CHECK_VALUES(wide * 2, complex(28, 2), complex(3, 2), complex(-28, 0));
  CHECK_VALUES(vkx::where(flags, halves, 1), 14, 1.5, 1);
}

DEVICE_TEST("an assignment reads the old values, through any stages") {
  const tensor<float> x = {{1, 2}, {3, 4}};
  const tensor<float> y = vkx::zeros<float>({2, 2});
  const value more = x + 1;
  x.assign(more.transpose() * more);
  CHECK_VALUES(x, 4, 12, 12, 25);
  vkx::tie(x, y).assign(more, more - vkx::max(more));
  CHECK_VALUES(x, 5, 13, 13, 26);
  CHECK_VALUES(y, -21, -13, -13, 0);
  y.assign(value(x.slice(1) * 2));
  CHECK_VALUES(y, 26, 52, 26, 52);
}

DEVICE_TEST("values of one shape that share their work share a kernel") {
  const value common = vkx::abs(tensor<float>{-1, 2}) + 1;
  std::vector<tensor<float>> both;
  CHECK_EQ(test::dispatches_of(dev,
                               [&] {
                                 both = vkx::eval(std::vector<value>{common * 2, common, common - 1});
                               }),
           1);
  CHECK_VALUES(vkx::stack(both), 4, 6, 2, 3, 1, 2);
}

DEVICE_TEST("concat and stack of lazy values are expressions") {
  const tensor<float> x = {1, 2};
  const auto joined = vkx::concat(std::vector<value>{x * 2, x, x.slice(range{0, 0})});
  static_assert(!std::same_as<decltype(joined), const tensor<float>>);
  x += 1;
  CHECK_VALUES(joined, 4, 6, 2, 3);
  CHECK_VALUES(vkx::stack({value(x), value(-x)}, 1), 2, -2, 3, -3);
  static_assert(std::same_as<decltype(vkx::stack({vkx::sum(x), vkx::sum(x)})), tensor<float>>);
  static_assert(std::same_as<decltype(vkx::concat<float>({value(x)})), tensor<float>>);
}

TEST_CASE("explain lists each kernel, its ops and what it writes, and runs nothing") {
  const auto x = vkx::ones<float>({4, 8}, vkx::cpu());
  const value h = vkx::tanh(x);
  std::string text;
  CHECK_EQ(
      test::dispatches_of(vkx::cpu(), [&] { text = vkx::explain(h - vkx::mean(h * x, 1, vkx::keepdims)); }),
      0);
  CHECK_EQ(text,
           "1. sum over (4, 8)\n"
           "   fuses tanh *\n"
           "   writes float32 (4, 1), 16 bytes, a temporary\n"
           "2. elementwise over (4, 8)\n"
           "   fuses tanh / -\n"
           "   writes float32 (4, 8), 128 bytes, the result\n");
}

TEST_CASE("explain counts repeated ops, and takes parts, vectors and empty values") {
  const auto x = vkx::ones<float>({3}, vkx::cpu());
  value h = x;
  for (int step = 0; step < 40; ++step) h = h * 0.5F + x;
  CHECK_NE(vkx::explain(h).find("   fuses * (40 times) + (40 times)\n"), std::string::npos);
  CHECK_NE(vkx::explain(vkx::concat({h, h})).find("12 bytes, part of the result\n"), std::string::npos);
  CHECK_NE(vkx::explain(std::vector<value>{h, vkx::sum(h)}).find("4 bytes, a result\n"), std::string::npos);
  CHECK_EQ(vkx::explain(value()), "nothing to run\n");
}

DEVICE_TEST("a loop of concat may start from a default value, on any device") {
  const tensor<float> x = {1, 2};
  CHECK_VALUES(vkx::concat({tensor<float>(), x}), 1, 2);
  const auto twice = [](const value& part) {
    value all;
    for (int turn = 1; turn <= 2; ++turn) all = vkx::concat({all, value(part * turn)});
    return all;
  };
  CHECK_VALUES(twice(x), 1, 2, 2, 4);
  CHECK_VALUES(std::get<0>(vkx::grad(twice, x)), 3, 3);
}
