// Kernels that call each op as a user would.
#pragma once

#include <vector>

#include "tools/accuracy/kernels.hpp"
#include "tools/accuracy/op_table.hpp"

namespace accuracy {

template <class T>
VKX_OUTLINE vkx::tensor<T> to_tensor(const std::vector<double>& values, const vkx::device& dev) {
  return vkx::from_host(std::vector<T>(values.begin(), values.end()), dev);
}

template <class T>
VKX_OUTLINE std::vector<double> to_doubles(const vkx::tensor<T>& result) {
  const std::vector<T> values = result.to_vector();
  return {values.begin(), values.end()};
}

template <class T, class Row>
std::vector<double> run_on_device(const sample& operands, const vkx::device& dev) {
  constexpr decltype(Row::call) call;
  if constexpr (Row::arity == 1) {
    return to_doubles<T>(call(to_tensor<T>(operands.x, dev)));
  } else {
    return to_doubles<T>(call(to_tensor<T>(operands.x, dev), to_tensor<T>(operands.y, dev)));
  }
}

template <class T>
kernel_set device_kernels(const number_format& format) {
  kernel_set set{format, VKX_FAST_MATH != 0, {}};
  for_each_op([&]<class Row>(const Row& row) { set.kernels.emplace(row.name, run_on_device<T, Row>); });
  return set;
}

}  // namespace accuracy
