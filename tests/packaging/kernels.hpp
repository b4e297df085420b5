// What kernels.cpp computes, under each of its two names.
#pragma once

#include <map>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

struct results {
  using tensor = vkx::tensor<float>;

  std::map<std::string, std::vector<float>> values;  ///< For each way of starting a kernel.
  /// Division rounds alike everywhere, so the function itself is compared.
  const tensor& (tensor::*divide)(const tensor&) const = nullptr;
};

results with_fma();
results without_fma();
