// Random shapes and views, with the offset of each element worked out independently of vkx.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>
#include <vkx/vkx.hpp>

namespace test {

/// In [low, high]. The standard distributions differ between libraries.
inline std::int64_t between(std::mt19937& random, std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random()) % (high - low + 1);
}

/// Up to four axes, some of them very short, with at most `size` elements in all.
inline vkx::shape random_shape(std::mt19937& random, std::int64_t size) {
  std::vector<std::int64_t> extents(static_cast<std::size_t>(between(random, 1, 4)));
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const auto root = static_cast<std::int64_t>(std::sqrt(size));
    const std::int64_t most = axis + 1 == extents.size()   ? size
                              : between(random, 0, 1) == 0 ? root
                                                           : std::min<std::int64_t>(size, 4);
    extents[axis] = between(random, 1, most);
    if (extents[axis] > 4 && between(random, 0, 1) == 0) extents[axis] -= extents[axis] % 4;
    size /= extents[axis];
  }
  std::shuffle(extents.begin(), extents.end(), random);
  return extents;
}

template <class T>
struct strided {
  std::vector<T> memory;  ///< What `base` started with: small whole numbers.
  vkx::tensor<T> base;
  vkx::tensor<T> view;
  std::vector<std::size_t> offsets;  ///< Into `memory`, of the view's elements in row-major order.

  T at(std::size_t index) const { return memory[offsets[index]]; }
};

/// A view on the default device whose axes may be permuted, padded, stepped, reversed or broadcast.
template <class T>
strided<T> random_view(std::mt19937& random, const vkx::shape& extents, bool may_repeat) {
  const std::size_t rank = extents.size();
  const auto chance = [&](int one_in) { return between(random, 1, one_in) == 1; };
  std::vector<std::size_t> order(rank);
  std::iota(order.begin(), order.end(), 0U);
  if (chance(3)) std::shuffle(order.begin(), order.end(), random);

  vkx::shape stored = extents;
  std::vector<vkx::range> ranges(4);
  std::vector<std::int64_t> strides(rank);
  std::int64_t total = 1;
  std::int64_t first = 0;
  for (std::size_t place = rank; place-- > 0;) {
    const auto axis = static_cast<std::size_t>(std::find(order.begin(), order.end(), place) - order.begin());
    const std::int64_t count = may_repeat && chance(5) ? 1 : extents[axis];
    const std::int64_t step = chance(4) ? (chance(2) ? 2 : -1) : 1;
    const std::int64_t padding = chance(3) ? between(random, 1, 4) : 0;
    const std::int64_t start = padding + (step < 0 ? count - 1 : 0);
    stored[place] = padding + count * std::abs(step);
    ranges[axis] = {start, std::nullopt, step};
    if (step < 0 && padding > 0) ranges[axis].stop = padding - 1;
    strides[axis] = count == 1 ? 0 : step * total;
    first += start * total;
    total *= stored[place];
  }

  strided<T> made;
  for (std::int64_t i = 0; i < total; ++i) made.memory.push_back(static_cast<T>(between(random, 0, 50)));
  made.base = vkx::from_host(made.memory);
  made.view = made.base.reshape(stored).permute(order);
  for (std::size_t axis = rank; axis < 4; ++axis) made.view = made.view.unsqueeze(-1);
  made.view = made.view.slice(ranges[0], ranges[1], ranges[2], ranges[3]);
  for (std::size_t axis = rank; axis < 4; ++axis) made.view = made.view.squeeze(-1);
  made.view = made.view.broadcast_to(extents);

  for (std::int64_t index = 0; index < made.view.size(); ++index) {
    std::int64_t offset = first;
    std::int64_t rest = index;
    for (std::size_t axis = rank; axis-- > 0; rest /= extents[axis])
      offset += rest % extents[axis] * strides[axis];
    made.offsets.push_back(static_cast<std::size_t>(offset));
  }
  return made;
}

}  // namespace test
