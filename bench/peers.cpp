// The same workloads in Eigen on the same threads, and memcpy as the ceiling.
#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <array>
#include <cstring>

#include "bench/harness.hpp"

namespace {

using bench::large;
using bench::side;
using vector = Eigen::Map<Eigen::ArrayXf>;
using matrix = Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

/// Five arrays of random values, each seen from the same offset on.
struct arrays {
  std::array<float*, 5> firsts;
  std::int64_t first;
  std::int64_t count;

  vector operator[](std::size_t i) const { return {firsts[i] + first, count}; }
  matrix rows(std::size_t i, std::int64_t length) const {
    return {firsts[i] + first, count / length, length};
  }
};

/// Times `work` on each run of `block` elements.
/// Work of several statements needs a block that stays in cache.
void add(const char* workload, std::int64_t size, int arrays_moved, std::int64_t block, const auto& work,
         const char* contender = "Eigen") {
  bench::add(workload, contender, 4 * size * arrays_moved, [=] {
    std::array<vkx::tensor<float>, 5> owners;
    std::array<float*, 5> firsts{};
    for (unsigned i = 0; i < owners.size(); ++i)
      firsts[i] = (owners[i] = bench::data({size + 1}, i + 1)).data();
    return [=, keeps_alive = owners] {
      if (size == block) return work(arrays{firsts, 0, size});
      bench::on_threads(size / block, [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t i = first; i < first + count; ++i) work(arrays{firsts, i * block, block});
      });
    };
  });
}

const auto chain = [](const arrays& a) { a[2] = (1.5F * a[0] + 0.25F).tanh() * a[1].logistic() + a[0]; };

void add_elementwise() {
  const std::int64_t share = large / 64;
  add(
      "copy", large, 2, large / 16,
      [](const arrays& a) { std::memcpy(a[1].data(), a[0].data(), 4 * static_cast<std::size_t>(a.count)); },
      "memcpy");
  add("copy", large, 2, share, [](const arrays& a) { a[1] = a[0]; });
  add("add", large, 3, share, [](const arrays& a) { a[2] = a[0] + a[1]; });
  add("tanh", large, 2, share, [](const arrays& a) { a[1] = a[0].tanh(); });
  add("chain", large, 3, share, chain);
  add("chain_1024", 1024 * bench::scale, 3, 1024 * bench::scale, chain);
  add("shifted", large, 2, share, [](const arrays& a) { a[1] = vector(a[0].data() + 1, a.count) + a[0]; });
  add("short_rows", large / 3072 * 3072, 2, 3072, [](const arrays& a) {
    using triples = Eigen::Map<Eigen::Array3Xf>;
    triples(a[2].data(), 3, 1024) = triples(a[0].data(), 3, 1024).colwise() + Eigen::Array3f(a.firsts[1]);
  });
  add("adam", large / 2, 7, 1024, [](const arrays& a) {
    a[1] = 0.9F * a[1] + 0.1F * a[3];
    a[2] = 0.999F * a[2].abs() + 0.001F * a[3].square();
    a[0] -= 1e-3F * a[1] / (a[2].sqrt() + 1e-8F);
  });
  add("chain_grad", large, 5, 1024, [](const arrays& a) {
    const Eigen::Array<float, 1024, 1> t = (1.5F * a[0] + 0.25F).tanh();
    const Eigen::Array<float, 1024, 1> s = a[1].logistic();
    a[3] = a[2] * (1.5F * (1 - t.square()) * s + 1);
    a[4] = a[2] * t * s * (1 - s);
  });
  add("transpose_add", large, 3, 64 * side, [](const arrays& a) {
    const matrix x(a.firsts[0], side, large / side);
    for (std::int64_t column = 0; column < side; column += 64) {
      const Eigen::Array<float, 64, 64, Eigen::RowMajor> tile = x.block<64, 64>(column, a.first / side);
      a.rows(2, side).block<64, 64>(0, column) = tile.transpose() + a.rows(1, side).block<64, 64>(0, column);
    }
  });
}

void add_reductions() {
  add("squared_distance", large, 2, side,
      [](const arrays& a) { benchmark::DoNotOptimize((a[0] - a[1]).square().sum()); });
  add("sum_rows", large, 1, side, [](const arrays& a) { a.firsts[1][a.first / side] = a[0].sum(); });
  add("sum_columns", large, 1, 256 * side, [](const arrays& a) {
    vector total(a[1].data(), side);
    total = 0;
    for (std::int64_t row = 0; row < 256; ++row) total += vector(a[0].data() + row * side, side);
  });
  add("sum_short_rows", large, 1, side, [](const arrays& a) {
    vector(a.firsts[1] + a.first / 4, side / 4) =
        Eigen::Map<Eigen::Array4Xf>(a[0].data(), 4, side / 4).colwise().sum();
  });
  add("softmax", large, 2, side, [](const arrays& a) {
    a[1] = (a[0] - a[0].maxCoeff()).exp();
    a[1] *= 1 / a[1].sum();
  });
}

const bench::suite elementwise(add_elementwise);
const bench::suite reductions(add_reductions);

}  // namespace
