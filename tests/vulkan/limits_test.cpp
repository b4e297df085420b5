// Work that is more than one dispatch can take.
#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

DEVICE_TEST("more workgroups than an axis holds, and more bytes than a binding") {
  const std::int64_t count = (1 << 26) + 1;
  const auto numbers = vkx::empty<float>({count});
  numbers.assign(3);
  const std::vector<float> read = numbers.to_vector();
  CHECK_EQ(std::count(read.begin(), read.end(), 3.0F), count);

  const tensor<bool> flags = vkx::ones<bool>({count}).to(vkx::cpu());
  CHECK_EQ(std::count(flags.data(), flags.data() + count, true), count);
}

CPU_TEST("more than 2^31 elements") {  // lavapipe cannot allocate that many bytes
  const auto rows =
      vkx::cast<std::uint8_t>(vkx::arange<int>(65'536, vkx::cpu()) % 251 + 1).clone().unsqueeze(1);
  const tensor<std::uint8_t> bytes = rows.broadcast_to({65'536, 32'769}).clone();
  std::vector<std::uint8_t> expected(32'769);
  int wrong_rows = 0;
  for (std::int64_t row = 0; row < 65'536; ++row) {
    std::memset(expected.data(), static_cast<int>(row % 251 + 1), expected.size());
    wrong_rows += std::memcmp(bytes.data() + row * 32'769, expected.data(), expected.size()) != 0 ? 1 : 0;
  }
  CHECK_EQ(wrong_rows, 0);
}

DEVICE_TEST("a sum over more than a binding") {
  // One of SwiftShader's bindings holds all of it anyway, so a small one does as well, and spares it 20 s.
  const bool is_cut = dev.name().find("SwiftShader") == std::string::npos;
  CHECK_VALUES(vkx::sum(vkx::ones<float>({3, is_cut ? 1 << 24 : 1 << 16}), 0).slice(-1), 3);
}

DEVICE_TEST("a batch of matrices that spans more than a binding") {
  const auto wide = vkx::empty<float>({3, 1 << 24}).slice(range{}, range{0, 4}).reshape({3, 2, 2});
  wide.assign(vkx::arange<float>(1, 4).reshape({3, 1, 1}) * vkx::eye<float>(2));
  CHECK_VALUES(vkx::det(wide), 1, 4, 9);
}

DEVICE_TEST("a view that spans more than a binding") {
  const auto wide = vkx::empty<float>({3, 1 << 24});
  const auto corners = wide.slice(range{}, range{.step = -(1 << 23)});
  corners.assign(tensor<float>{{1, 2}, {3, 4}, {5, 6}});
  CHECK_VALUES(corners.transpose() * 2, 2, 6, 10, 4, 8, 12);
}

DEVICE_TEST("a transpose of more bytes than a binding") {
  const int rows = 8191;
  const int columns = 4099;
  const auto numbers = vkx::arange<int>(rows * columns).reshape({rows, columns});
  const std::vector<int> turned = numbers.transpose().to_vector();
  int wrong = 0;
  for (int at = 0; at < rows * columns; ++at)
    wrong += turned.begin()[at] != at % rows * columns + at / rows ? 1 : 0;
  CHECK_EQ(wrong, 0);
}

DEVICE_TEST("a tensor past the largest allocation is refused, and the device goes on") {
  if (dev.is_cpu()) return;
  CHECK_REFUSES(vkx::empty<float>({1 << 30, 1 << 27}), vkx::out_of_memory, "allows in one allocation");
  CHECK_VALUES(vkx::ones<float>({2}), 1, 1);
}

DEVICE_TEST("more tensors than a device has allocations") {
  std::vector<tensor<int>> many(5000);
  for (int i = 0; i < 5000; ++i) many.begin()[i] = vkx::from_host({i});
  CHECK_VALUES(many[0] + many[4096] + many[4999], 9095);
}

DEVICE_TEST("only what needs 64 bits falls back to the CPU, and it arrives whole") {
  const auto falls_back = [&](const auto& e, auto expected) {
    const auto before = dev.stats().cpu_fallbacks;
    const auto result = vkx::eval(e);
    CHECK_EQ(result.device(), dev);
    CHECK_EQ(result.slice(-1).item(), static_cast<decltype(result.item())>(expected));
    return dev.stats().cpu_fallbacks > before;
  };
  const auto square_falls_back = [&]<class T>(T value, auto expected) {
    const auto x = vkx::full<T>({5}, value);
    return falls_back(x * x, expected);
  };
  CHECK_FALSE(square_falls_back(std::int8_t{-3}, 9));
  CHECK_FALSE(square_falls_back(std::uint16_t{300}, 24464));
  CHECK_FALSE(square_falls_back(-46340, 2147395600));
  CHECK_FALSE(square_falls_back(vkx::float16(1.5F), 2.25F));
  CHECK_FALSE(square_falls_back(vkx::bfloat16(1.5F), 2.25F));
  CHECK_FALSE(square_falls_back(std::complex<float>(0, 2), -4.0F));
  const auto twos = vkx::eye<float>(3).broadcast_to({2, 3, 3}) * 2;
  CHECK_FALSE(falls_back(vkx::sum(twos, {1, 2}), 6));
  CHECK_FALSE(falls_back(vkx::det(twos), 8));
  CHECK_FALSE(falls_back(vkx::sin(vkx::zeros<float>({5})) > 1, false));
  CHECK_FALSE(falls_back(vkx::full<double>({5}, 0.1).slice(range{.step = 2}).clone(), 0.1));

  const std::string missing = backend_of(dev).missing_features();
  CHECK_EQ(square_falls_back(1 + 0x1p-30, 1 + 0x1p-29), missing.find("shaderFloat64") != std::string::npos);
  CHECK_EQ(square_falls_back(std::int64_t{3'000'000'001}, 9'000'000'006'000'000'001),
           missing.find("shaderInt64") != std::string::npos);
}

DEVICE_TEST("more operands than the device can bind") {
  std::vector<tensor<float>> terms;
  for (int i = 1; i <= 40; ++i)
    terms.push_back(vkx::full<float>({2, 71}, i).slice(range{}, range{i % 2, 70 + i % 2}));
  const auto sum = [&]<std::size_t... I>(std::index_sequence<I...>) { return (... + terms[I]); };
  const auto before = dev.stats().dispatches;
  const tensor<float> total = sum(std::make_index_sequence<40>{});
  CHECK_EQ(dev.stats().dispatches, before + 1);
  CHECK(total.to_vector() == std::vector<float>(140, 820));
}

DEVICE_TEST("more outputs than a minimal device can bind") {
  const auto t = vkx::arange<float>(10).reshape({2, 5}).transpose();
  const auto [a, b, c, d, e] = std::tuple(t.slice(0), t.slice(1), t.slice(2), t.slice(3), t.slice(4));
  vkx::tie(a, b, c, d, e).assign(b, c, d, e, a);
  CHECK_VALUES(t.transpose(), 1, 2, 3, 4, 0, 6, 7, 8, 9, 5);
}

DEVICE_TEST("a long queue of dependent work, with its temporaries") {
  tensor<float> x = vkx::zeros<float>({1000});
  for (int i = 0; i < 700; ++i) {
    x += 1;
    x = x + 1;
  }
  CHECK(x.to_vector() == std::vector<float>(1000, 1400));
}

DEVICE_TEST("an upload and a download of several staging chunks") {
  const std::vector<float> values = vkx::arange<float>(5'000'001, vkx::cpu()).to_vector();
  CHECK(vkx::from_host(values).slice(range{.start = 1}).to_vector() ==
        std::vector(values.begin() + 1, values.end()));
}
