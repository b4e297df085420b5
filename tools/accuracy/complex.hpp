// Runs the complex ops on samples, and compares them with MPC.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/accuracy/claim.hpp"
#include "tools/accuracy/report.hpp"
#include "vkx/core/device.hpp"

namespace accuracy {

/// The ops of one operand that vkx and MPC name alike.
#define ACCURACY_COMPLEX_FUNCTIONS(X) \
  X(sqrt)                             \
  X(exp)                              \
  X(log)                              \
  X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)

enum class complex_op : std::uint8_t {
  multiply,
  divide,
  pow,
  abs,
  sign,
  expm1,
  log2,
  log1p,
#define ACCURACY_NAME(name) name,
  ACCURACY_COMPLEX_FUNCTIONS(ACCURACY_NAME)
#undef ACCURACY_NAME
};

/// Values of one format, held as doubles. An op of one operand ignores `w`.
struct complex_sample {
  std::vector<std::complex<double>> z;
  std::vector<std::complex<double>> w;
};

/// Calls the op as a user would, or with no device, on `sloppy_family`.
std::vector<std::complex<double>> run_complex(complex_op op, const number_format& format,
                                              const complex_sample& operands, const vkx::device* dev);

/// Whether those kernels were built with -ffast-math.
bool is_complex_fast_math();

/// The true value, from MPC. The C library gives the special values of Annex G, and the tails of tan and
/// tanh.
std::complex<truth> complex_truth(complex_op op, std::complex<double> z, std::complex<double> w);

/// On those devices and the model, with `count` random operands an op. An empty `only` stands for every op.
report measure_complex(const number_format& format, const std::vector<vkx::device>& devices,
                       std::size_t count, const std::string& only = "");

}  // namespace accuracy
