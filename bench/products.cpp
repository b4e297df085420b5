// Products of many shapes, beside OpenBLAS on as many threads.
#include <cblas.h>

#include <cstdint>
#include <string>

#include "bench/harness.hpp"

namespace {

enum class layout : std::uint8_t { plain, left_transposed, right_transposed };

template <class T>
constexpr auto gemm = cblas_sgemm;
template <>
constexpr auto gemm<double> = cblas_dgemm;

template <class T>
struct operands {
  vkx::tensor<T> a;
  vkx::tensor<T> b;
  vkx::tensor<T> c;

  operands(int m, int k, int n, layout how, const vkx::device& dev)
      : a(matrix(m, k, how == layout::left_transposed, dev)),
        b(matrix(k, n, how == layout::right_transposed, dev)),
        c(vkx::empty<T>({m, n}, dev)) {}

  static vkx::tensor<T> matrix(int rows, int columns, bool is_transposed, const vkx::device& dev) {
    const vkx::tensor<T> stored = vkx::cast<T>(
        bench::data(is_transposed ? vkx::shape{columns, rows} : vkx::shape{rows, columns}, 1, dev));
    return is_transposed ? stored.transpose() : stored;
  }
};

template <class T = float>
void add_product(const std::string& name, int m, int k, int n, layout how = layout::plain) {
  m *= static_cast<int>(bench::scale);
  const std::int64_t bytes = std::int64_t{sizeof(T)} * (std::int64_t{m} * (k + n) + std::int64_t{k} * n);
  bench::add_vkx("matmul_" + name, bytes, [=](const vkx::device& dev) {
    return [t = operands<T>(m, k, n, how, dev)] { t.c.assign(vkx::matmul(t.a, t.b)); };
  });
  bench::add("matmul_" + name, "OpenBLAS", bytes, [=] {
    return [=, t = operands<T>(m, k, n, how, vkx::cpu())] {
      const bool left = how == layout::left_transposed;
      const bool right = how == layout::right_transposed;
      gemm<T>(CblasRowMajor, left ? CblasTrans : CblasNoTrans, right ? CblasTrans : CblasNoTrans, m, n, k, 1,
              t.a.data(), left ? m : k, t.b.data(), right ? k : n, 0, t.c.data(), n);
    };
  });
}

void add_workloads() {
  add_product("1024", 1024, 1024, 1024);
  add_product<double>("double", 1024, 1024, 1024);
  add_product("odd", 1001, 997, 1003);
  add_product("left_transposed", 1024, 1024, 1024, layout::left_transposed);
  add_product("right_transposed", 1024, 1024, 1024, layout::right_transposed);
  add_product("few_columns", 4096, 1024, 10);
  add_product("few_rows", 10, 1024, 4096);
  add_product("shallow", 2048, 16, 2048);
  add_product("deep", 16, 100'000, 16, layout::left_transposed);
  add_product("128", 128, 128, 128);
  add_product("32", 32, 32, 32);
}

const bench::suite listed(add_workloads);

}  // namespace
