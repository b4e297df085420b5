// Runs the real ops on samples, and compares them with MPFR.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/accuracy/kernels.hpp"
#include "tools/accuracy/report.hpp"

namespace accuracy {

/// Random operands an op and type, in a run that takes seconds.
inline constexpr std::size_t quick_count = 4096;

/// A set of kernels, and where it runs.
struct subject {
  kernel_set set;
  vkx::device dev;
  std::string place;
  leniency excused;
};

subject on_device(const kernel_set& set, const vkx::device& dev);
subject on_model(const kernel_set& sloppy_set);

/// The subjects share a format, and so a sample. An empty `only` stands for every op.
report measure(const std::vector<subject>& subjects, std::size_t count, const std::string& only = "");

/// Makes `seen` the evidence of `worst` if its error is larger.
void keep_worst(finding& worst, const outcome& seen, double error);

}  // namespace accuracy
