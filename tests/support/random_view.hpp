// Random shapes and views, with the offset of each element worked out independently of vkx.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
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

/// Axes that may be permuted, padded, stepped, reversed or broadcast.
class random_layout {
 public:
  random_layout(std::mt19937& random, const vkx::shape& extents, bool may_repeat)
      : extents_(extents), stored_(extents), order_(extents.size()) {
    const std::size_t rank = extents.size();
    const auto chance = [&](int one_in) { return between(random, 1, one_in) == 1; };
    std::iota(order_.begin(), order_.end(), 0U);
    if (chance(3)) std::shuffle(order_.begin(), order_.end(), random);

    std::vector<std::int64_t> strides(rank);
    std::int64_t first = 0;
    for (std::size_t place = rank; place-- > 0;) {
      const auto axis =
          static_cast<std::size_t>(std::find(order_.begin(), order_.end(), place) - order_.begin());
      const std::int64_t count = may_repeat && chance(5) ? 1 : extents[axis];
      const std::int64_t step = chance(4) ? (chance(2) ? 2 : -1) : 1;
      const std::int64_t padding = chance(3) ? between(random, 1, 4) : 0;
      const std::int64_t start = padding + (step < 0 ? count - 1 : 0);
      stored_[place] = padding + count * std::abs(step);
      ranges_[axis] = {start, std::nullopt, step};
      if (step < 0 && padding > 0) ranges_[axis].stop = padding - 1;
      strides[axis] = count == 1 ? 0 : step * span;
      first += start * span;
      span *= stored_[place];
    }

    const std::int64_t size =
        std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
    for (std::int64_t index = 0; index < size; ++index) {
      std::int64_t offset = first;
      std::int64_t rest = index;
      for (std::size_t axis = rank; axis-- > 0; rest /= extents[axis])
        offset += rest % extents[axis] * strides[axis];
      offsets.push_back(static_cast<std::size_t>(offset));
    }
  }

  /// That view of a vector of `span` elements.
  template <class T>
  vkx::tensor<T> of(const vkx::tensor<T>& base) const {
    vkx::tensor<T> view = base.reshape(stored_).permute(order_);
    for (std::size_t axis = order_.size(); axis < 4; ++axis) view = view.unsqueeze(-1);
    view = view.slice(ranges_[0], ranges_[1], ranges_[2], ranges_[3]);
    for (std::size_t axis = order_.size(); axis < 4; ++axis) view = view.squeeze(-1);
    return view.broadcast_to(extents_);
  }

  std::int64_t span = 1;
  std::vector<std::size_t> offsets;  ///< Of the view's elements, in row-major order.

 private:
  vkx::shape extents_;
  vkx::shape stored_;
  std::vector<std::size_t> order_;
  std::array<vkx::range, 4> ranges_{};
};

template <class T>
struct strided {
  std::vector<T> memory;  ///< What `base` started with: small whole numbers.
  vkx::tensor<T> base;
  vkx::tensor<T> view;
  std::vector<std::size_t> offsets;  ///< Into `memory`.

  T at(std::size_t index) const { return memory[offsets[index]]; }
};

/// A random layout of a new tensor on the default device.
template <class T>
strided<T> random_view(std::mt19937& random, const vkx::shape& extents, bool may_repeat) {
  const random_layout layout(random, extents, may_repeat);
  std::vector<T> memory(static_cast<std::size_t>(layout.span));
  for (T& value : memory) value = static_cast<T>(between(random, 0, 50));
  const vkx::tensor<T> base = vkx::from_host(memory);
  return {memory, base, layout.of(base), layout.offsets};
}

}  // namespace test
