#include "tools/accuracy/samples.hpp"

#include <mpfr.h>

#include <array>
#include <cstdint>
#include <numbers>
#include <random>

namespace accuracy {
namespace {

constexpr truth ln2 = std::numbers::ln2_v<truth>;

std::vector<double> with_negatives(std::vector<double> values) {
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

/// The cases of Annex F, and the ends of the range.
std::vector<double> special_values(const number_format& format) {
  const truth all_integers = std::ldexp(1.0L, format.digits - 1);
  std::vector<double> values{0, 0.5, 1, 1.5, 2, 3, 4, HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
  for (const truth x : {format.ulp(0), format.least_normal(), 1 - format.ulp(0.5), 1 + format.ulp(1),
                        all_integers - 0.5, all_integers + 1, 2 * all_integers - 1, 2 * all_integers,
                        format.overflow() / 2, format.overflow() - format.ulp(format.overflow())}) {
    values.push_back(format.round(x));
  }
  return with_negatives(values);
}

/// The neighbours of points where a result overflows or underflows, or a method changes.
std::vector<double> edges(const number_format& format) {
  std::vector<truth> points{0.5,
                            1,
                            std::numbers::sqrt2,
                            std::numbers::sqrt2 - 1,
                            std::numbers::sqrt2 / 2,
                            2,
                            3,
                            5.6,
                            6,
                            8.4,
                            10,
                            20,
                            40,
                            6144};
  for (const int exponent : {format.max_exponent, format.max_exponent + 1, format.max_exponent - 2,
                             format.max_exponent + format.digits - 2, format.digits}) {
    points.insert(points.end(), {truth(exponent), exponent * ln2, std::sqrt(exponent * ln2)});
  }
  for (int k = 1; k <= 8; ++k) points.insert(points.end(), {k * ln2 / 2, k * std::numbers::pi / 4});
  for (int k = -format.digits - 2; k <= format.digits + 2; ++k) points.push_back(std::ldexp(1.0L, k));

  std::vector<double> values;
  for (const truth point : points) {
    for (int step = -2; step <= 2; ++step) values.push_back(format.round(point + step * format.ulp(point)));
  }
  return with_negatives(values);
}

std::vector<double> every_value(const number_format& format) {
  std::vector<double> values{HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
  truth x = 0;
  for (; x < format.overflow(); x += format.ulp(x)) values.push_back(static_cast<double>(x));
  return with_negatives(values);
}

/// The standard distributions differ between libraries, so this takes only the generator's bits.
class random_operands {
 public:
  random_operands(const claim& op, const number_format& format) : smooth_(op.smooth), format_(format) {}

  /// From one of several scales in turn.
  double single(std::size_t turn) {
    const int top = format_.max_exponent;
    switch (turn % 8) {
      case 0: return any_exponent(2 - top - format_.digits, top);
      case 1: return any_exponent(-format_.digits - 2, format_.digits + 2);
      case 2: return format_.round(sign() * (1 + any_exponent(-format_.digits, 0)));
      case 3: return format_.round(sign() * uniform(0, (top + format_.digits) * ln2));
      case 4: return format_.round(uniform(-30, 30));
      case 5: return format_.round(uniform(-1, 1));
      default: return format_.round(uniform(smooth_.low, smooth_.high));
    }
  }

  std::array<double, 2> pair(std::size_t turn) {
    const double x = single(turn);
    switch (turn / 8 % 5) {
      case 0: return {x, single(turn)};
      case 1: return {x, single(generator_())};
      case 2: return {x, format_.round(x * uniform(-3, 3))};
      case 3: return {x, std::round(static_cast<double>(uniform(-12, 12)))};
      default:  // x^y anywhere in the range, which magnifies the error of a logarithm the most
        return {std::abs(x),
                format_.round(uniform(-1.1L, 1.1L) * format_.max_exponent / std::log2(std::abs(x)))};
    }
  }

 private:
  truth uniform(truth low, truth high) { return low + (high - low) * std::ldexp(truth(generator_()), -64); }
  truth sign() { return generator_() % 2 == 0 ? 1 : -1; }

  double any_exponent(int low, int high) {
    const truth significand = uniform(1, 2);
    const truth size = std::ldexp(significand, static_cast<int>(std::floor(uniform(low, high))));
    return format_.round(size * sign());
  }

  interval smooth_;
  number_format format_;
  std::mt19937_64 generator_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
};

}  // namespace

// The best significands are denominators of the continued fraction of 2^exponent / (pi / 2).
std::vector<double> hardest_angles(const number_format& format) {
  std::vector<double> angles;
  mpfr_t rest;
  mpfr_init2(rest, format.max_exponent + 4 * format.digits);
  for (int exponent = 1 - format.digits; exponent <= format.max_exponent - format.digits; ++exponent) {
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_ui_div(rest, 2, rest, MPFR_RNDN);
    mpfr_mul_2si(rest, rest, exponent, MPFR_RNDN);
    truth earlier = 0;
    truth best = 1;
    while (true) {
      mpfr_frac(rest, rest, MPFR_RNDN);
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      const truth next = std::floor(mpfr_get_ld(rest, MPFR_RNDZ)) * best + earlier;
      if (next >= std::ldexp(1.0L, format.digits)) break;
      earlier = best;
      best = next;
    }
    angles.push_back(static_cast<double>(std::ldexp(best, exponent)));
  }
  mpfr_clear(rest);
  return angles;
}

sample sample_for(const claim& op, int arity, const number_format& format, std::size_t count) {
  sample result;
  const auto add = [&](double x, double y = 0) {
    result.x.push_back(x);
    result.y.push_back(y);
  };
  random_operands random(op, format);
  const std::vector<double> specials = special_values(format);
  if (arity == 2) {
    for (const double x : specials) {
      for (const double y : specials) add(x, y);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto [x, y] = random.pair(i);
      add(x, y);
    }
  } else if (format.digits < float_format.digits) {
    for (const double x : every_value(format)) add(x);
  } else {
    for (const auto& values : {specials, edges(format), hardest_angles(format)}) {
      for (const double x : values) add(x);
    }
    for (std::size_t i = 0; i < count; ++i) add(random.single(i));
  }
  return result;
}

}  // namespace accuracy
