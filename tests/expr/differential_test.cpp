// Seeded random programs over a few buffers, run by vkx and by plain loops.
// VKX_TEST_PROGRAMS=N runs that many on each device, and VKX_TEST_SEED=N starts from a failure's seed.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "tests/support/op_table.hpp"
#include "tests/support/random_view.hpp"
#include "tests/support/test.hpp"

using test::between;
using vkx::shape;
using vkx::tensor;

namespace {

template <class T>
struct buffer {
  tensor<T> real;
  std::vector<T> model;
};

/// A view of a buffer, and where its elements lie in the model.
template <class T>
struct operand {
  tensor<T> view;
  std::vector<T*> places;

  std::vector<double> values() const {
    std::vector<double> copied;
    copied.reserve(places.size());
    for (const T* place : places) copied.push_back(static_cast<double>(*place));
    return copied;
  }
};

/// The model computes in double. That is exact, as the values are whole and grow slowly.
template <class T>
T stored(double value) {
  if constexpr (std::integral<T>) return static_cast<T>(static_cast<std::int64_t>(value));
  return static_cast<T>(value);
}

/// Row-major places along one axis.
struct lines {
  std::int64_t extent;
  std::int64_t step = 1;

  lines(const shape& extents, std::int64_t axis) : extent(extents[axis]) {
    for (auto later = axis + 1; later < std::ssize(extents); ++later) step *= extents[later];
  }
  std::int64_t index(std::size_t place) const { return static_cast<std::int64_t>(place) / step % extent; }
  std::size_t moved(std::size_t place, std::int64_t to) const {
    return place + static_cast<std::size_t>((to - index(place)) * step);
  }
};

constexpr int op_count = 6;
constexpr unsigned statement_kinds = 10;
constexpr unsigned element_types = 4;

template <class T>
auto any_op(const tensor<T>& a, const tensor<T>& b, float op) {
  return vkx::map(
      [op](auto x, auto y) {
        const auto row = vkx::cast<float>(x) * 0 + op;
        return test::choose(row, x - y, vkx::maximum(x, y), vkx::clip(x, 0, 9) * vkx::clip(y, 2, 7),
                            vkx::where(x < y, x, -y), vkx::abs(x), vkx::sign(y) + x);
      },
      a, b);
}

double any_op(double x, double y, std::size_t op) {
  const double sign = y > 0 ? 1 : y < 0 ? -1 : 0;
  return std::array{x - y,          std::max(x, y), std::clamp(x, 0.0, 9.0) * std::clamp(y, 2.0, 7.0),
                    x < y ? x : -y, std::abs(x),    sign + x}[op];
}

/// Two buffers of each type. A cast reads the other type of a pair.
class random_program {
 public:
  random_program(unsigned seed, std::int64_t size) : random_(seed), size_(size) {
    std::apply([&](auto&... pairs) { ((refill(pairs[0]), refill(pairs[1])), ...); }, buffers_);
  }

  /// Runs each kind of statement in each type, in a random order.
  void run() {
    std::array<unsigned, std::size_t{statement_kinds} * element_types> statements{};
    std::iota(statements.begin(), statements.end(), 0);
    std::shuffle(statements.begin(), statements.end(), random_);
    for (const unsigned statement : statements) {
      INFO("statement ", statement);
      const unsigned kind = statement / element_types;
      switch (statement % element_types) {
        case 0: step<std::uint8_t, float>(kind); break;
        case 1: step<float, std::int32_t>(kind); break;
        case 2: step<std::int32_t, double>(kind); break;
        default: step<double, std::uint8_t>(kind);
      }
    }
    std::apply([](const auto&... pairs) { ((check(pairs[0]), check(pairs[1])), ...); }, buffers_);
  }

 private:
  template <class T>
  static void check(const buffer<T>& whole) {
    REQUIRE(whole.real.to_vector() == whole.model);
  }

  template <class T>
  void refill(buffer<T>& whole) {
    whole.model.resize(static_cast<std::size_t>(2 * size_));
    for (T& value : whole.model) value = stored<T>(static_cast<double>(between(random_, -300, 300)));
    whole.real = vkx::from_host(whole.model);
  }

  template <class T>
  buffer<T>& buffer_of(std::size_t which) {
    return std::get<std::array<buffer<T>, 2>>(buffers_)[which % 2];
  }

  /// Views of one buffer often overlap, as each spans up to all of it.
  template <class T>
  operand<T> view_in(buffer<T>& whole, const shape& extents, bool may_repeat) {
    test::random_layout layout(random_, extents, may_repeat);
    while (layout.span > 2 * size_) layout = {random_, extents, may_repeat};
    const std::int64_t start = random_() % 2 == 0 ? 0 : between(random_, 0, 2 * size_ - layout.span);
    operand<T> made{layout.of(whole.real.slice(vkx::range{start, start + layout.span})), {}};
    for (const std::size_t offset : layout.offsets)
      made.places.push_back(whole.model.data() + start + offset);
    return made;
  }

  template <class T, class Other>
  void step(unsigned kind) {
    const shape extents = test::random_shape(random_, size_);
    const std::size_t home = random_();
    const auto to = view_in(buffer_of<T>(home), extents, false);
    const auto a = view_in(buffer_of<T>(random_()), extents, true);
    const auto b = view_in(buffer_of<T>(random_()), extents, true);
    const std::vector<double> x = a.values();
    const std::vector<double> y = b.values();
    const std::int64_t axis = between(random_, 0, std::ssize(extents) - 1);
    const lines along(extents, axis);
    const auto expect = [](const operand<T>& target, const std::function<double(std::size_t)>& value) {
      for (std::size_t i = 0; i < target.places.size(); ++i) *target.places[i] = stored<T>(value(i));
    };

    INFO("kind ", kind, ", shape ", extents, ", axis ", axis);
    if (kind == 0) {
      to.view.assign(a.view);
      expect(to, [&](std::size_t i) { return x[i]; });
    } else if (kind <= 2) {
      const std::size_t op = random_() % op_count;
      to.view.assign(any_op(a.view, b.view, static_cast<float>(op)));
      expect(to, [&](std::size_t i) { return any_op(x[i], y[i], op); });
    } else if (kind == 3) {
      const auto second = view_in(buffer_of<T>(home + 1), extents, false);
      vkx::tie(to.view, second.view).assign(a.view + b.view, a.view);
      expect(to, [&](std::size_t i) { return x[i] + y[i]; });
      expect(second, [&](std::size_t i) { return x[i]; });
    } else if (kind == 4) {
      const std::int64_t shift = between(random_, 0, along.extent);
      to.view.assign(vkx::roll(a.view, -shift, axis) - b.view);
      expect(to, [&](std::size_t i) {
        return x[along.moved(i, (along.index(i) + shift) % along.extent)] - y[i];
      });
    } else if (kind == 5) {
      std::vector<int> picks(static_cast<std::size_t>(along.extent));
      for (int& pick : picks) pick = static_cast<int>(between(random_, 0, along.extent - 1));
      to.view.assign(vkx::take(a.view - b.view, vkx::from_host(picks), axis));
      expect(to, [&](std::size_t i) {
        const std::size_t from = along.moved(i, picks.begin()[along.index(i)]);
        return x[from] - y[from];
      });
    } else if (kind == 6) {
      to.view.assign(a.view - vkx::max(b.view, axis, vkx::keepdims));
      std::vector<double> tops = y;
      for (std::size_t i = 0; i < y.size(); ++i)
        tops[along.moved(i, 0)] = std::max(tops[along.moved(i, 0)], y[i]);
      expect(to, [&](std::size_t i) { return x[i] - tops[along.moved(i, 0)]; });
    } else if (kind == 7) {
      const auto other = view_in(buffer_of<Other>(random_()), extents, true);
      to.view.assign(vkx::cast<T>(other.view));
      expect(to, [&](std::size_t i) {
        return std::clamp<double>(*other.places[i], std::numeric_limits<T>::lowest(),
                                  std::numeric_limits<T>::max());
      });
    } else if (kind == 8) {  // frees storage that work in flight may still use
      buffer<T>& whole = buffer_of<T>(home);
      whole.real = whole.real - whole.real.slice(0);
      for (std::size_t i = whole.model.size(); i-- > 0;)
        whole.model[i] = stored<T>(double(whole.model[i]) - whole.model[0]);
    } else {
      const std::vector<T> read = a.view.to_vector();
      REQUIRE(std::equal(read.begin(), read.end(), x.begin(), x.end()));
    }
  }

  template <class T>
  using two = std::array<buffer<T>, 2>;

  std::mt19937 random_;
  std::int64_t size_;
  std::tuple<two<std::uint8_t>, two<std::int32_t>, two<float>, two<double>> buffers_;
};

unsigned setting(const char* name, unsigned usual) {
  const char* const given = std::getenv(name);
  return given == nullptr ? usual : static_cast<unsigned>(std::stoul(given));
}

}  // namespace

DEVICE_TEST("random programs give what plain loops give") {
  // Each new mix of access patterns costs a software driver a compilation.
  const unsigned programs = setting("VKX_TEST_PROGRAMS", dev.is_cpu() ? 40 : 4);
  const unsigned first = setting("VKX_TEST_SEED", 1);
  for (unsigned seed = first; seed < first + programs; ++seed) {
    INFO("VKX_TEST_SEED=", seed);
    random_program(seed, seed % 32 == 4 ? 100'000 : seed % 2 == 0 ? 3000 : 100).run();
  }
}
