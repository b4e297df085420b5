// Gradients through take and roll.
#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;

DEVICE_TEST("the gradient of roll rolls back") {
  const tensor<float> x = {{1, 2, 3}, {4, 5, 6}};
  CHECK_VALUES(std::get<0>(vkx::vjp([](auto v) { return vkx::roll(v, 1, 1); }, x, x)), 2, 3, 1, 5, 6, 4);
  // Each element meets both of its neighbours.
  CHECK_VALUES(std::get<0>(vkx::grad([](auto v) { return vkx::roll(v * 2, 1) * v; }, x)), 16, 8, 12, 16, 20,
               12);
}

DEVICE_TEST("the gradients of repeated indices add up") {
  const auto x = vkx::arange<float>(8).reshape({2, 4});
  const tensor<int> indices = {{3, 0, -1}, {3, 1, 0}};
  const auto picked = [&](auto v) { return vkx::take(v, indices, 1); };
  CHECK_VALUES(std::get<0>(vkx::vjp(picked, vkx::arange<float>(12).reshape({2, 2, 3}), x)), 6, 4, 0, 5, 18,
               10, 0, 23);

  const auto loss = [&](auto v) { return vkx::sum(vkx::take(v * v, indices.slice(1) / 3, 0)); };
  const auto [value, gradient] = vkx::value_and_grad(loss, x);
  CHECK_VALUES(value, 126 + 2 * 14);
  CHECK_VALUES(gradient, 0, 4, 8, 12, 8, 10, 12, 14);

  const auto from = [&](const tensor<int>& chosen) {
    return std::get<0>(vkx::grad([&](auto v) { return vkx::take(v, chosen, 0); }, vkx::ones<double>({2})));
  };
  CHECK_VALUES(from({1, 1}), 0, 2);
  CHECK_VALUES(from(vkx::empty<int>({0})), 0, 0);
  CHECK_REFUSES(from({2}).to_vector(), vkx::value_error, "index 2 is out of range");
}

DEVICE_TEST("they add up accurately and repeatably, however unevenly the indices repeat") {
  std::mt19937 random(3);
  std::vector<int> indices(300'000);
  std::vector<double> counts(40);
  for (int& index : indices) {
    index = std::countr_zero(random()) / 3 * 3 % 40;
    counts[static_cast<std::size_t>(index)] += 1;
  }
  const auto picked = [on_device = vkx::from_host(indices)](auto v) { return vkx::take(v, on_device, 0); };
  const auto sums = [&] {
    return std::get<0>(vkx::vjp(picked, vkx::full<float>({indices.size()}, 0.1F), vkx::zeros<float>({40})))
        .to_vector();
  };
  const std::vector<float> first = sums();
  for (std::size_t i = 0; i < counts.size(); ++i)
    CHECK_LE(std::abs(first[i] - counts[i] * double{0.1F}), counts[i] * 0.1 * 4 * 0x1p-24);
  CHECK(sums() == first);
}
