#include "tools/accuracy/kernels.hpp"
#include "tools/accuracy/op_table.hpp"
#include "tools/accuracy/sloppy_family.hpp"

namespace accuracy {
namespace {

template <class T, class Row>
std::vector<double> run_sloppily(const sample& operands, const vkx::device& /*dev*/) {
  using value = vkx::detail::lane_value<T, sloppy_family<T>>;
  constexpr decltype(Row::call) call;
  std::vector<double> results(operands.x.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    sloppy_family<T>::fuses_multiply_add = i % 2 == 1;
    if constexpr (Row::arity == 1) {
      results[i] = call(value(operands.x[i])).lanes.raw;
    } else {
      results[i] = call(value(operands.x[i]), value(operands.y[i])).lanes.raw;
    }
  }
  return results;
}

template <class T>
kernel_set sloppy_kernels(const number_format& format) {
  kernel_set set{format, false, {}};
  for_each_op([&]<class Row>(const Row& row) { set.kernels.emplace(row.name, run_sloppily<T, Row>); });
  return set;
}

}  // namespace

kernel_set sloppy_float_kernels() { return sloppy_kernels<float>(float_format); }
kernel_set sloppy_double_kernels() { return sloppy_kernels<double>(double_format); }

}  // namespace accuracy
