// Each op's gradient against central differences in double. A new row in the op table is covered here.
#include <complex>
#include <random>

#include "tests/support/test.hpp"
#include "tools/accuracy/complex.hpp"
#include "tools/accuracy/op_table.hpp"

namespace {

using complex = std::complex<double>;
using samples = std::vector<complex>;
constexpr std::size_t count = 24;

/// Values that float holds exactly, so that every type sees the same ones.
samples sample(unsigned seed, accuracy::interval within, bool is_complex) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return static_cast<float>(low + (high - low) * static_cast<double>(random()) * 0x1p-32);
  };
  samples values(count);
  for (complex& value : values)
    value = {between(within.low, within.high), is_complex ? between(0.25, 0.75) : 0};
  return values;
}

template <class T>
vkx::tensor<T> as_tensor(const samples& values, const vkx::device& dev) {
  std::vector<T> narrowed;
  for (const complex& value : values) {
    if constexpr (std::floating_point<T>) {
      narrowed.push_back(static_cast<T>(value.real()));
    } else {
      narrowed.push_back(static_cast<T>(value));
    }
  }
  return vkx::from_host(narrowed, dev);
}

template <vkx::expression E>
samples widened(const E& e) {
  const auto values = e.to_vector();
  return {values.begin(), values.end()};
}

using function = std::function<samples(const std::vector<samples>&)>;

/// The gradient of the real part of conj(upstream) * f, by moving one operand along each real direction.
samples by_differences(const function& f, std::vector<samples> operands, std::size_t moved,
                       const samples& upstream, bool is_complex) {
  constexpr double step = 0x1p-20;
  const samples centre = operands[moved];
  samples gradient(count);
  for (const complex direction : {complex(1, 0), complex(0, is_complex ? 1 : 0)}) {
    for (const double side : {step, -step}) {
      for (std::size_t i = 0; i < count; ++i) operands[moved][i] = centre[i] + side * direction;
      const samples values = f(operands);
      for (std::size_t i = 0; i < count; ++i) {
        gradient[i] += direction * (std::conj(upstream[i]) * values[i]).real() / (2 * side);
      }
    }
  }
  return gradient;
}

void check_close(const samples& got, const samples& expected, double tolerance) {
  for (std::size_t i = 0; i < count; ++i) {
    INFO(got[i], " against ", expected[i]);
    REQUIRE(std::abs(got[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i])));
  }
}

/// `Narrow` and `Wide` are the single- and double-precision types of one kind.
template <class Narrow, class Wide, class Call, std::size_t... I>
void check_gradients(const Call& call, accuracy::interval smooth, std::index_sequence<I...> /*operands*/) {
  constexpr bool is_complex = !std::floating_point<Wide>;
  const std::vector<samples> operands{sample(1 + I, smooth, is_complex)...};
  const function f = [&](const std::vector<samples>& at) {
    return widened(call(as_tensor<Wide>(at[I], vkx::cpu())...));
  };
  const auto check_in = [&]<class T>(T /*type*/, const vkx::device& dev, double tolerance) {
    using result = vkx::value_type_t<decltype(call(as_tensor<T>(operands[I], dev)...))>;
    const samples upstream = sample(9, {0.5, 1}, !std::floating_point<result>);
    const auto gradients =
        vkx::vjp(call, as_tensor<result>(upstream, dev), as_tensor<T>(operands[I], dev)...);
    (check_close(widened(std::get<I>(gradients)), by_differences(f, operands, I, upstream, is_complex),
                 tolerance),
     ...);
  };
  for (const vkx::device& dev : test::devices()) {
    INFO("on ", dev.name());
    check_in(Narrow{}, dev, 2e-6);
    check_in(Wide{}, dev, 2e-8);
  }
}

template <std::size_t Arity, class Call>
void check_complex_op(std::string_view name, const Call& call, accuracy::interval real_parts) {
  INFO("complex ", name);
  check_gradients<std::complex<float>, complex>(call, real_parts, std::make_index_sequence<Arity>{});
}

template <std::size_t Arity, bool TakesComplex, class Call>
void check_op(std::string_view name, const Call& call, accuracy::interval smooth) {
  INFO(name);
  check_gradients<float, double>(call, smooth, std::make_index_sequence<Arity>{});
  if constexpr (TakesComplex) check_complex_op<Arity>(name, call, smooth);
}

}  // namespace

TEST_CASE("the ops of the accuracy table") {
  accuracy::for_each_op(
      []<class Row>(const Row& row) { check_op<Row::arity, false>(row.name, row.call, row.smooth); });
}

TEST_CASE("the complex functions of the accuracy table") {
#define CHECK_COMPLEX(op) check_complex_op<1>(#op, [](auto z) { return vkx::op(z); }, {-2, 2});
  ACCURACY_COMPLEX_FUNCTIONS(CHECK_COMPLEX)
  CHECK_COMPLEX(expm1)
  CHECK_COMPLEX(log2)
  CHECK_COMPLEX(log1p)
  check_complex_op<2>("pow and /", [](auto z, auto w) { return vkx::pow(z, w) + z / w; }, {-1, 1});
}

// Ops that are exact, and so not in the table, share a kernel. No sample is within a step of a kink.
TEST_CASE("the exact ops") {
  check_op<2, true>("arithmetic",
                    [](auto a, auto b) { return (+a - vkx::square(b)) * -a + vkx::reciprocal(b); }, {0.5, 2});
  check_op<2, true>("parts",
                    [](auto a, auto b) {
                      return vkx::make_complex(vkx::abs(a) * vkx::real(b), vkx::angle(a) + vkx::imag(b)) *
                                 vkx::conj(b) +
                             vkx::sign(a);
                    },
                    {-2, 2});
  check_op<3, false>("choices",
                     [](auto a, auto b, auto c) {
                       return vkx::minimum(a, b) + 2 * vkx::maximum(b, c) + 4 * vkx::clip(a, b, c) +
                              8 * vkx::where(a < c, b, c) + vkx::copysign(a, b);
                     },
                     {-2, 2});
  check_op<2, false>("whole numbers",
                     [](auto a, auto b) {
                       return vkx::fmod(5 * a, b) + 2 * vkx::remainder(-3 * a, b) + a % b +
                              vkx::true_divide(a, b) + vkx::floor_divide(a, b) + vkx::floor(a) +
                              vkx::ceil(a) + vkx::trunc(b) + vkx::round(b);
                     },
                     {0.5, 3});
}
