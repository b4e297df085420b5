// Work that is more than one dispatch can take.
#include <algorithm>
#include <cstring>
#include <utility>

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

TEST_CASE("more than 2^31 elements") {  // lavapipe cannot allocate that many bytes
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
  CHECK_VALUES(vkx::sum(vkx::ones<float>({3, 1 << 24}), 0).slice(-1), 3);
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
