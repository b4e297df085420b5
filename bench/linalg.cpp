// Determinants, beside Eigen's on the same threads.
#include <benchmark/benchmark.h>

#include <Eigen/LU>

#include "bench/harness.hpp"

namespace {

template <int Order>
void add_batch(std::int64_t count) {
  const std::string workload = "det" + std::to_string(Order);
  const std::int64_t bytes = 4 * count * Order * Order;
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [a = bench::data({count, Order, Order}, 1, dev), d = vkx::empty<float>({count}, dev)] {
      d.assign(vkx::det(a));
    };
  });
  bench::add(workload, "Eigen", bytes, [=] {
    return [count, a = bench::data({count, Order, Order}, 1), d = vkx::empty<float>({count}, vkx::cpu())] {
      bench::on_threads(
          count, [matrices = a.data(), results = d.data()](std::int64_t first, std::int64_t own) {
            for (std::int64_t i = first; i < first + own; ++i) {
              results[i] =
                  Eigen::Map<Eigen::Matrix<float, Order, Order>>(matrices + i * Order * Order).determinant();
            }
          });
    };
  });
}

void add_workloads() {
  add_batch<4>(1 << 18);
  add_batch<32>(1 << 11);
  const auto large = [](const vkx::device& dev) {
    return vkx::eval(vkx::cast<double>(bench::data({1024, 1024}, 1, dev)));
  };
  bench::add_vkx("slogdet1024", 8 << 20, [=](const vkx::device& dev) {
    return [a = large(dev)] { vkx::slogdet(a).logabsdet.item(); };
  });
  bench::add("slogdet1024", "Eigen", 8 << 20, [=] {
    return [a = large(vkx::cpu()), lu = Eigen::PartialPivLU<Eigen::MatrixXd>(1024)]() mutable {
      lu.compute(Eigen::Map<Eigen::MatrixXd>(a.data(), 1024, 1024));
      benchmark::DoNotOptimize(lu.matrixLU().diagonal().array().abs().log().sum());
    };
  });
}

const bench::suite listed(add_workloads);

}  // namespace
