#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

std::size_t count(const std::string& text, const std::string& part) {
  std::size_t found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

}  // namespace

DEVICE_TEST("map runs a user's op, with locals and loops") {
  const auto horner = [](auto x, auto offset, auto limit) {
    auto sum = x;
    for (int i = 0; i < 2; ++i) sum = sum * x + 1;
    sum += offset;
    return vkx::where(sum > limit, limit, sum);
  };
  const tensor<float> x = {1, 2, 3};
  const tensor<float> offsets = {{0}, {100}};
  CHECK_VALUES(vkx::map(horner, x, offsets, 120) * 2, 6, 22, 62, 206, 222, 240);
  CHECK_REFUSES(vkx::map(horner, x, offsets.transpose(), 1), vkx::shape_error, "map: shapes (3,) and (1, 2)");
}

DEVICE_TEST("what map captures is read at each evaluation, and compiles once") {
  const tensor<float> x = {2};
  float s = 0;
  const auto e = vkx::map([&](auto v) { return v * s - 0.25F; }, x);
  const auto before = dev.stats().kernels_compiled;
  for (int i = 0; i < 1000; ++i) {
    s = static_cast<float>(i) / 4;
    REQUIRE_EQ(e.item(), 2 * s - 0.25F);
  }
  CHECK_EQ(dev.stats().kernels_compiled - before, dev.is_cpu() ? 0 : 1);
}

DEVICE_TEST("a capture may change the code") {
  const tensor<float> x = {3};
  int squarings = 1;
  const auto e = vkx::map(
      [&](auto v) {
        for (int i = 0; i < squarings; ++i) v = v * v;
        return v;
      },
      x);
  CHECK_EQ(e.item(), 9);
  squarings = 2;
  CHECK_EQ(e.item(), 81);
}

DEVICE_TEST("an exception in the lambda reaches the caller, and changes nothing") {
  const auto bytes = vkx::ones<std::uint8_t>({100'000});
  CHECK_REFUSES(bytes.assign(vkx::map([](auto v) { return v + 300; }, bytes)), vkx::value_error,
                "300 does not fit");
  CHECK(bytes.to_vector() == std::vector<std::uint8_t>(100'000, 1));
}

TEST_CASE("glsl needs no driver, merges repeats, and holds no scalar's value") {
  const auto x = vkx::ones<float>({5}, vkx::cpu());
  const auto h = x * 1234.5F;
  const auto before = vkx::cpu().stats().dispatches;
  const std::string merged = vkx::glsl(h + h);
  CHECK(merged.starts_with("#version 450"));
  CHECK_EQ(count(merged, "void main"), 1);
  CHECK_EQ(count(merged, "precise float"), 4);  // x, the scalar, the product and the sum
  CHECK_EQ(count(merged, "1234"), 0);
  CHECK_EQ(count(vkx::glsl(h + x * 1234.5F), "precise float"), 6);
  CHECK_EQ(vkx::cpu().stats().dispatches, before);
}

DEVICE_TEST("a map may have thousands of scalars, and new values compile nothing") {
  const vkx::tensor<float> x = {0, 1};
  const auto stepped = [&](float step) {
    return vkx::map(
        [step](auto h) {
          for (int turn = 0; turn < 4200; ++turn) h = h + step;
          return h;
        },
        x);
  };
  CHECK_VALUES(stepped(1), 4200, 4201);
  const std::int64_t compiled = dev.stats().kernels_compiled;
  CHECK_VALUES(stepped(2), 8400, 8401);
  CHECK_EQ(dev.stats().kernels_compiled, compiled);
}

DEVICE_TEST("and they may all differ") {
  const vkx::tensor<float> x = {0, 1};
  const auto sampled = [&](float step) {
    return vkx::map(
        [step](auto h) {
          for (int turn = 1; turn <= 5000; ++turn) {
            const auto next = h + static_cast<float>(turn) * step;
            if (turn % 1000 == 0) h = next;  // few are read, as lavapipe is slow to compile each load
          }
          return h;
        },
        x);
  };
  CHECK_VALUES(sampled(1), 15'000, 15'001);
  const std::int64_t compiled = dev.stats().kernels_compiled;
  CHECK_VALUES(sampled(2), 30'000, 30'001);
  CHECK_EQ(dev.stats().kernels_compiled, compiled);
}
