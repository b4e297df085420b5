#include "tools/accuracy/complex.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>
#include <sstream>

namespace accuracy {
namespace {

using number = std::complex<double>;
using wide = std::complex<truth>;

struct complex_row {
  const char* name;
  complex_op op;
  double bound = 8;
  double largest_exponent = 0;  // of pow
};

constexpr std::array rows{
    complex_row{"operator*", complex_op::multiply},
    complex_row{"operator/", complex_op::divide},
    complex_row{"abs", complex_op::abs},
    complex_row{"sign", complex_op::sign},
#define ACCURACY_ROW(name) complex_row{#name, complex_op::name},
    ACCURACY_COMPLEX_FUNCTIONS(ACCURACY_ROW) ACCURACY_ROW(expm1) ACCURACY_ROW(log2) ACCURACY_ROW(log1p)
#undef ACCURACY_ROW
        complex_row{"pow, abs(w) <= 1", complex_op::pow, 8, 1},
    complex_row{"pow, abs(w) <= 10", complex_op::pow, 80, 10},
    complex_row{"pow, abs(w) <= 100", complex_op::pow, 800, 100},
};

/// The same operands on every run and every machine.
class operand_source {
 public:
  explicit operand_source(const number_format& format) : format_(format) {}

  /// From the plane near 0, the whole range, the unit circle, and beside poles, branch points and overflow.
  number next() {
    const truth side = between(-4, 4);
    wide z;
    switch (bits_() % 8) {
      case 0: z = {any_size(), any_size()}; break;
      case 1: z = wide{side, between(-4, 4)} * (any_size() / 4); break;
      case 2: z = std::polar(1 + small(), side); break;
      case 3: z = {1 + small(), small()}; break;
      case 4: z = {std::round(side * 2) * std::numbers::pi_v<truth> / 2 + small(), small()}; break;
      case 5: z = {std::log(format_.overflow()) + side / 4, between(-4, 4)}; break;
      case 6: z = {side, small()}; break;
      default: z = {side, between(-4, 4)};
    }
    if (bits_() % 2 == 0) z = -z;
    return rounded(bits_() % 2 == 0 ? z : wide{z.imag(), z.real()});
  }

  /// Whole, real or complex.
  number exponent(truth largest) {
    const truth size = between(-largest, largest);
    switch (bits_() % 4) {
      case 0: return rounded(std::round(size));
      case 1: return rounded(size);
      default: return rounded(size * std::polar(1.0L, between(-4, 4)));
    }
  }

 private:
  truth between(truth low, truth high) {
    return low + (high - low) * std::ldexp(static_cast<truth>(bits_()), -64);
  }

  truth of_exponents(int least, int largest) {
    const truth digits = between(-1, 1);
    return std::ldexp(digits, static_cast<int>(std::floor(between(least, largest + 1))));
  }

  truth any_size() { return of_exponents(-format_.max_exponent - format_.digits / 2, format_.max_exponent); }
  truth small() { return of_exponents(-format_.digits - 4, 0); }
  number rounded(wide z) const { return {format_.round(z.real()), format_.round(z.imag())}; }

  number_format format_;
  std::mt19937_64 bits_{1};
};

/// Every complex number whose parts are special values, of either sign.
std::vector<number> special_numbers(const number_format& format, bool is_short) {
  const truth largest = format.overflow() - format.ulp(format.overflow());
  std::vector<truth> sizes{0, 1, format.least_normal(), largest, HUGE_VALL, std::nanl("")};
  if (!is_short) sizes.insert(sizes.end(), {0.5, 2, format.ulp(0), 1000});
  std::vector<number> numbers;
  for (const truth re : sizes) {
    for (const truth im : sizes) {
      for (const wide z : {wide{re, im}, wide{re, -im}})
        numbers.insert(numbers.end(), {number(z), number(-z)});
    }
  }
  return numbers;
}

complex_sample sample_for(const complex_row& row, const number_format& format, std::size_t count) {
  const bool is_arithmetic = row.op == complex_op::multiply || row.op == complex_op::divide;
  complex_sample operands;
  const auto add = [&](number z, number w) {
    operands.z.push_back(z);
    operands.w.push_back(w);
  };
  if (row.op != complex_op::pow) {  // whose special values C leaves open
    const std::vector<number> specials = special_numbers(format, is_arithmetic);
    for (const number z : specials) {
      for (const number w : is_arithmetic ? specials : std::vector<number>(1)) add(z, w);
    }
  }
  operand_source source(format);
  for (std::size_t i = 0; i < count; ++i) {
    const number z = source.next();
    if (row.op != complex_op::pow) {
      add(z, is_arithmetic ? source.next() : 0);
    } else if (z != 0.0) {
      add(z, source.exponent(row.largest_exponent));
    }
  }
  return operands;
}

struct complex_outcome {
  wide z;
  wide w;
  wide result;
  wide expected;
};

bool has_part(wide z, const auto& test) { return test(z.real()) || test(z.imag()); }
bool has_nan(wide z) { return std::isnan(z.real()) || std::isnan(z.imag()); }
bool has_infinity(wide z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

/// The distance in ULP of the true magnitude. A wrong NaN, infinity or zero is infinitely wrong, and so is
/// a zero or an infinity of the wrong sign, except where Annex G leaves that open.
double error_of(const complex_outcome& seen, const complex_row& row, const number_format& format,
                leniency excused) {
  const bool may_flush = excused.may_flush;
  if (excused.finite_only &&
      !(std::abs(seen.z) + std::abs(seen.w) < HUGE_VALL && std::abs(seen.expected) < format.overflow()))
    return 0;
  const truth least = format.least_normal();
  const auto is_subnormal = [&](truth x) { return x != 0 && std::abs(x) < least; };
  if (may_flush && (has_part(seen.z, is_subnormal) || has_part(seen.w, is_subnormal))) return 0;
  const bool is_binary = row.op <= complex_op::pow;
  if (is_binary && has_infinity(seen.expected)) return has_infinity(seen.result) ? 0 : HUGE_VAL;
  const bool are_signs_open = excused.finite_only || has_nan(seen.z) || has_nan(seen.w) ||
                              has_infinity(seen.w) || has_nan(seen.expected) ||
                              (std::isinf(seen.z.real()) && std::isinf(seen.z.imag())) ||
                              row.op == complex_op::pow;

  const truth size = std::abs(seen.expected);
  if (std::isfinite(size) && size > 2 * format.overflow()) return has_infinity(seen.result) ? 0 : HUGE_VAL;
  truth distance = 0;
  truth unit = 0;
  for (const auto& [result, expected] : {std::pair{seen.result.real(), seen.expected.real()},
                                         std::pair{seen.result.imag(), seen.expected.imag()}}) {
    if (std::isnan(expected) != std::isnan(result)) return HUGE_VAL;
    if (std::isinf(expected) || (expected == 0 && row.op != complex_op::pow)) {
      if (std::abs(result) != std::abs(expected)) return HUGE_VAL;
      if (std::signbit(result) != std::signbit(expected) && !are_signs_open) return HUGE_VAL;
    }
    if (!std::isfinite(expected)) continue;
    unit = std::hypot(unit, expected);
    if (may_flush && result == 0 && std::abs(expected) < least + row.bound * format.ulp(least)) continue;
    const auto saturated = [&](truth x) { return std::clamp(x, -format.overflow(), format.overflow()); };
    distance = std::hypot(distance, saturated(result) - saturated(expected));
  }
  return static_cast<double>(distance / format.ulp(unit));
}

std::string evidence_of(const complex_outcome& seen) {
  std::ostringstream out;
  out.precision(17);
  out << seen.z << " and " << seen.w << " gave " << seen.result << " for " << seen.expected;
  return out.str();
}

}  // namespace

report measure_complex(const number_format& format, const std::vector<vkx::device>& devices,
                       std::size_t count, const std::string& only) {
  const bool is_fast_math = is_complex_fast_math();
  report findings;
  for (const complex_row& row : rows) {
    if (!only.empty() && only != std::string(row.name, std::strcspn(row.name, ","))) continue;
    const complex_sample operands = sample_for(row, format, count);
    std::vector<wide> expected;
    for (std::size_t i = 0; i < operands.z.size(); ++i)
      expected.push_back(complex_truth(row.op, operands.z[i], operands.w[i]));

    const auto judge = [&](const char* place, const vkx::device* dev) {
      const std::vector<number> results = run_complex(row.op, format, operands, dev);
      finding& worst = findings.emplace_back(finding{row.name, format.name, place, row.bound});
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const complex_outcome seen{operands.z[i], operands.w[i], results.at(i), expected[i]};
        const double error =
            error_of(seen, row, format, {dev == nullptr || !dev->is_cpu() || is_fast_math, is_fast_math});
        if (error <= worst.error) continue;
        worst.error = error;
        worst.evidence = evidence_of(seen);
      }
    };
    for (const vkx::device& dev : devices) judge(dev.is_cpu() ? "CPU" : "Vulkan", &dev);
    if (!is_fast_math) judge("model", nullptr);  // it tests for NaN by comparing
  }
  return findings;
}

}  // namespace accuracy
