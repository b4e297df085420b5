// Indexing: a step of Gray-Scott reaction-diffusion on a periodic grid, and gathers.
// Eigen has the same threads.
#include <Eigen/Core>
#include <cmath>

#include "bench/harness.hpp"

namespace {

using floats = vkx::tensor<float>;

constexpr float feed = 0.04F;
constexpr float removal = 0.1F;

// The new values from the old ones and the sums of their neighbours: on scalars, Eigen and vkx alike.
auto next_u(const auto& u, const auto& v, const auto& around) {
  return u + 0.2F * (around - 4.0F * u) - u * v * v + feed * (1.0F - u);
}
auto next_v(const auto& u, const auto& v, const auto& around) {
  return v + 0.1F * (around - 4.0F * v) + u * v * v - removal * v;
}

struct fields {
  floats u;
  floats v;
  floats new_u;
  floats new_v;

  fields(std::int64_t side, const vkx::device& dev)
      : u(bench::data({side, side}, 1, dev)),
        v(bench::data({side, side}, 2, dev)),
        new_u(vkx::empty_like(u)),
        new_v(vkx::empty_like(u)) {}

  static auto around(const floats& f) {
    return vkx::roll(f, 1, 0) + vkx::roll(f, -1, 0) + vkx::roll(f, 1, 1) + vkx::roll(f, -1, 1);
  }

  void step_with_vkx() const {
    vkx::tie(new_u, new_v).assign(next_u(u, v, around(u)), next_v(u, v, around(v)));
  }

  /// The same, with each old value read once.
  void step_with_map() const {
    vkx::tie(new_u, new_v)
        .assign(vkx::map([](auto... x) { return next_u(x...); }, u, v, around(u)),
                vkx::map([](auto... x) { return next_v(x...); }, u, v, around(v)));
  }

  /// Eigen has no roll, so each row is one expression over its inner part, and its two ends are scalars.
  void step_with_eigen() const {
    const std::int64_t n = u.shape()[0];
    bench::on_threads(n, [n, us = u.data(), vs = v.data(), new_us = new_u.data(), new_vs = new_v.data()](
                             std::int64_t first, std::int64_t count) {
      for (std::int64_t row = first; row < first + count; ++row) {
        const std::int64_t here = row * n;
        const std::int64_t above = (row + n - 1) % n * n;
        const std::int64_t below = (row + 1) % n * n;
        const auto update = [&](const auto& at, std::int64_t column, std::int64_t left, std::int64_t right) {
          const auto beside = [&](float* f) {
            return at(f + above + column) + at(f + below + column) + at(f + here + left) +
                   at(f + here + right);
          };
          const std::int64_t own = here + column;
          at(new_us + own) = next_u(at(us + own), at(vs + own), beside(us));
          at(new_vs + own) = next_v(at(us + own), at(vs + own), beside(vs));
        };
        const auto one = [](float* element) -> float& { return *element; };
        update(one, 0, n - 1, 1);
        update([n](float* start) { return Eigen::Map<Eigen::ArrayXf>(start, n - 2); }, 1, 0, 2);
        update(one, n - 1, n - 2, 0);
      }
    });
  }
};

void add_stencil(int unscaled_side) {
  const std::string workload = "stencil_" + std::to_string(unscaled_side);
  const std::int64_t side = std::llround(unscaled_side * std::sqrt(bench::scale));
  const std::int64_t bytes = 16 * side * side;
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [grid = fields(side, dev)] { grid.step_with_vkx(); };
  });
  bench::add(workload, "vkx cpu, in map", bytes,
             [=] { return [grid = fields(side, vkx::cpu())] { grid.step_with_map(); }; });
  bench::add(workload, "Eigen", bytes, [=] {
    const fields grid(side, vkx::cpu());
    grid.step_with_vkx();
    const floats difference = grid.new_u + grid.new_v;
    grid.step_with_eigen();
    difference -= grid.new_u + grid.new_v;
    if (vkx::max(vkx::abs(difference)).item() > 1e-3F)
      throw vkx::error("Eigen's stencil disagrees with vkx's");
    return [grid] { grid.step_with_eigen(); };
  });
}

/// Picks random rows of `Width` floats from a table of a million.
template <int Width>
void add_take(const char* workload) {
  static constexpr std::int64_t rows = 1 << 20;
  static const std::int64_t count = bench::large / 4;
  const std::int64_t bytes = count * (4 + 8 * Width);
  const auto indices = [](const vkx::device& dev) {
    return vkx::eval(vkx::cast<int>(vkx::random::uniform<float>({count}, 1, dev) * rows));
  };
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [x = bench::data({rows, Width}, 1, dev), at = indices(dev),
            y = vkx::empty<float>({count, Width}, dev)] { y.assign(vkx::take(x, at, 0)); };
  });
  bench::add(workload, "Eigen", bytes, [=] {
    return [x = bench::data({rows, Width}, 1), at = indices(vkx::cpu()),
            y = vkx::empty<float>({count, Width}, vkx::cpu())] {
      using table = Eigen::Map<Eigen::Array<float, Width, Eigen::Dynamic>>;
      bench::on_threads(count, [&](std::int64_t first, std::int64_t own) {
        table(y.data() + first * Width, Width, own) =
            table(x.data(), Width, rows)(Eigen::all, Eigen::Map<Eigen::ArrayXi>(at.data() + first, own));
      });
    };
  });
}

void add_workloads() {
  for (const int side : {256, 1024, 4096}) add_stencil(side);
  add_take<1>("take");
  add_take<3>("take_short_rows");
}

const bench::suite listed(add_workloads);

}  // namespace
