// Determinants, beside Eigen's on the same threads.
#include <benchmark/benchmark.h>

#include <Eigen/LU>

#include "bench/harness.hpp"

namespace {

/// Eigen has closed forms up to order 4. Above 32, a size that is fixed no longer helps it.
template <int Fixed = Eigen::Dynamic>
void add_batch(std::int64_t order = Fixed) {
  const std::string workload = "det" + std::to_string(order);
  const std::int64_t count = bench::large / (order <= 4 ? 4 : 8) / (order * order);
  const std::int64_t bytes = 4 * count * order * order;
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [a = bench::data({count, order, order}, 1, dev), d = vkx::empty<float>({count}, dev)] {
      d.assign(vkx::det(a));
    };
  });
  bench::add(workload, "Eigen", bytes, [=] {
    return [=, a = bench::data({count, order, order}, 1), d = vkx::empty<float>({count}, vkx::cpu())] {
      bench::on_threads(
          count, [=, matrices = a.data(), results = d.data()](std::int64_t first, std::int64_t own) {
            for (std::int64_t i = first; i < first + own; ++i) {
              results[i] =
                  Eigen::Map<Eigen::Matrix<float, Fixed, Fixed>>(matrices + i * order * order, order, order)
                      .determinant();
            }
          });
    };
  });
}

void add_workloads() {
  add_batch<2>();
  add_batch<3>();
  add_batch<4>();
  add_batch<5>();
  add_batch<32>();
  for (const int order : {8, 16, 33, 48, 64, 128, 256}) add_batch(order);
  const auto n = static_cast<std::int64_t>(1024 * std::cbrt(bench::scale));  // the work grows as its cube
  const auto large = [=](const vkx::device& dev) {
    return vkx::eval(vkx::cast<double>(bench::data({n, n}, 1, dev)));
  };
  bench::add_vkx("slogdet1024", 8 * n * n, [=](const vkx::device& dev) {
    return [a = large(dev)] { vkx::slogdet(a).logabsdet.item(); };
  });
  bench::add("slogdet1024", "Eigen", 8 * n * n, [=] {
    return [n, a = large(vkx::cpu()), lu = Eigen::PartialPivLU<Eigen::MatrixXd>(n)]() mutable {
      lu.compute(Eigen::Map<Eigen::MatrixXd>(a.data(), n, n));
      benchmark::DoNotOptimize(lu.matrixLU().diagonal().array().abs().log().sum());
    };
  });
}

const bench::suite listed(add_workloads);

}  // namespace
