// The rows of the op table as plain functions. They are slow to compile, so few files see them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/accuracy/samples.hpp"
#include "vkx/core/device.hpp"

namespace accuracy {

/// Runs an op on a sample.
using kernel = std::function<std::vector<double>(const sample&, const vkx::device&)>;

/// One element type, with a kernel for each row of the table.
struct kernel_set {
  number_format format;
  bool is_fast_math;
  std::map<std::string, kernel> kernels;
};

kernel_set float_kernels();
kernel_set double_kernels();
kernel_set float16_kernels();
kernel_set bfloat16_kernels();

/// These ignore the device, and run on `sloppy_family`.
kernel_set sloppy_float_kernels();
kernel_set sloppy_double_kernels();

}  // namespace accuracy
