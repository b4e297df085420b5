// Determinants, beside Eigen's on the same threads.
#include <benchmark/benchmark.h>

#include <Eigen/LU>

#include "bench/harness.hpp"

namespace {

/// Eigen has closed forms up to order 4. A size that is fixed helps it only a little further.
template <class T, int Fixed = Eigen::Dynamic>
void add_batch(std::int64_t order = Fixed) {
  const std::string workload = vkx::detail::join({"det_", facts(vkx::detail::dtype_of<T>).name, "_", order});
  const std::int64_t count = bench::large / (order <= 4 ? 4 : 8) / (order * order);
  const std::int64_t bytes = std::int64_t{sizeof(T)} * count * order * order;
  const auto matrices = [=](const vkx::device& dev) {
    return vkx::eval(vkx::cast<T>(bench::data({count, order, order}, 1, dev)));
  };
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [a = matrices(dev), d = vkx::empty<T>({count}, dev)] { d.assign(vkx::det(a)); };
  });
  bench::add(workload, "Eigen", bytes, [=] {
    return [=, a = matrices(vkx::cpu()), d = vkx::empty<T>({count}, vkx::cpu())] {
      bench::on_threads(count, [=, all = a.data(), results = d.data()](std::int64_t first, std::int64_t own) {
        for (std::int64_t i = first; i < first + own; ++i) {
          results[i] =
              Eigen::Map<Eigen::Matrix<T, Fixed, Fixed>>(all + i * order * order, order, order).determinant();
        }
      });
    };
  });
}

template <class T>
void add_orders() {
  add_batch<T, 2>();
  add_batch<T, 3>();
  add_batch<T, 4>();
  add_batch<T, 5>();
  add_batch<T, 8>();
  for (const int order : {12, 16, 24, 32, 33, 48, 64, 96, 128, 256}) add_batch<T>(order);
}

void add_workloads() {
  add_orders<float>();
  add_orders<double>();
  add_orders<std::complex<float>>();
  add_orders<std::complex<double>>();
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
