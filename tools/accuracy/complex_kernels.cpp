#include <vkx/vkx.hpp>

#include "tools/accuracy/complex.hpp"
#include "tools/accuracy/sloppy_family.hpp"

namespace accuracy {
namespace {

/// The choice is made while tracing, so one C++ kernel gives each op a shader of its own.
template <class Value>
Value call(complex_op op, const Value& z, const Value& w) {
  switch (op) {
    case complex_op::multiply: return z * w;
    case complex_op::divide: return z / w;
    case complex_op::pow: return pow(z, w);
    case complex_op::abs: return make_complex(abs(z), 0);
    case complex_op::sign: return sign(z);
    case complex_op::expm1: return expm1(z);
    case complex_op::log2: return log2(z);
    case complex_op::log1p: return log1p(z);
#define ACCURACY_CASE(name) \
  case complex_op::name: return name(z);
      ACCURACY_COMPLEX_FUNCTIONS(ACCURACY_CASE)
#undef ACCURACY_CASE
  }
  return z;
}

template <class Real>
std::vector<std::complex<double>> run_as(complex_op op, const complex_sample& operands,
                                         const vkx::device* dev) {
  using T = std::complex<Real>;
  const std::vector<T> z(operands.z.begin(), operands.z.end());
  const std::vector<T> w(operands.w.begin(), operands.w.end());
  std::vector<T> results;
  if (dev != nullptr) {
    const auto chosen = [op](auto a, auto b) { return call(op, a, b); };
    results = vkx::eval(vkx::map(chosen, vkx::from_host(z, *dev), vkx::from_host(w, *dev))).to_vector();
  } else {
    using value = vkx::detail::lane_value<T, sloppy_family<Real>>;
    for (std::size_t i = 0; i < z.size(); ++i) {
      sloppy_family<Real>::fuses_multiply_add = i % 2 == 1;
      const value result = call(op, value({z[i].real(), z[i].imag()}), value({w[i].real(), w[i].imag()}));
      results.emplace_back(result.lanes.re.raw, result.lanes.im.raw);
    }
  }
  return {results.begin(), results.end()};
}

}  // namespace

std::vector<std::complex<double>> run_complex(complex_op op, const number_format& format,
                                              const complex_sample& operands, const vkx::device* dev) {
  return format.digits == float_format.digits ? run_as<float>(op, operands, dev)
                                              : run_as<double>(op, operands, dev);
}

bool is_complex_fast_math() { return VKX_FAST_MATH != 0; }

}  // namespace accuracy
