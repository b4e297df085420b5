// Checks an op's gradient, on each device, against central differences in double.
#pragma once

#include <complex>
#include <random>

#include "tests/support/test.hpp"
#include "tools/accuracy/op_table.hpp"

namespace test::op_gradients {

using complex = std::complex<double>;
using samples = std::vector<complex>;
inline constexpr std::size_t count = 24;

/// Values that float holds exactly, so that every type sees the same ones.
inline samples sample(unsigned seed, accuracy::interval within, bool is_complex) {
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
VKX_OUTLINE vkx::tensor<T> as_tensor(const samples& values, const vkx::device& dev) {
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
VKX_OUTLINE samples widened(const E& e) {
  const auto values = e.to_vector();
  return {values.begin(), values.end()};
}

/// What `map` hands to a lambda, for one element. The differences then need no kernels of their own.
template <class Wide>
auto one_lane(complex value) {
  using lane = vkx::detail::lane_value<Wide, vkx::detail::single_family>;
  if constexpr (std::floating_point<Wide>) {
    return lane(value.real());
  } else {
    return lane({value.real(), value.imag()});
  }
}

template <class T>
complex value_of(const vkx::detail::lane_value<T, vkx::detail::single_family>& x) {
  if constexpr (std::floating_point<T>) {
    return x.lanes.raw;
  } else {
    return {x.lanes.re.raw, x.lanes.im.raw};
  }
}

using function = samples (*)(const std::vector<samples>& operands);

/// The gradient of the real part of conj(upstream) * f, by moving one operand along each real direction.
inline samples by_differences(function f, std::vector<samples> operands, std::size_t moved,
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

inline void check_close(const samples& got, const samples& expected, double tolerance) {
  for (std::size_t i = 0; i < count; ++i) {
    INFO(got[i], " against ", expected[i]);
    REQUIRE(std::abs(got[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i])));
  }
}

using gradients_on = std::vector<samples> (*)(const std::vector<samples>& operands, const samples& upstream,
                                              const vkx::device& dev);

/// An op in one type, behind pointers, so that the checking is compiled once.
struct subject {
  std::size_t arity;
  bool takes_complex;
  bool gives_complex;
  function values;
  gradients_on gradients;
  double tolerance;
};

VKX_OUTLINE void check_subject(std::string_view name, const subject& op, accuracy::interval smooth) {
  INFO(std::string(op.takes_complex ? "complex " : ""), name);
  std::vector<samples> operands(op.arity);
  for (unsigned i = 0; i < op.arity; ++i) operands[i] = sample(1 + i, smooth, op.takes_complex);
  const samples upstream = sample(9, {0.5, 1}, op.gives_complex);
  for (const vkx::device& dev : test::devices()) {
    INFO("on ", dev.name());
    const std::vector<samples> found = op.gradients(operands, upstream, dev);
    for (std::size_t moved = 0; moved < op.arity; ++moved) {
      const samples expected = by_differences(op.values, operands, moved, upstream, op.takes_complex);
      check_close(found[moved], expected, op.tolerance);
    }
  }
}

template <class T, class Call, std::size_t... I>
using result_of = vkx::value_type_t<decltype(Call{}((void(I), vkx::tensor<T>())...))>;

template <class T, class Call, std::size_t... I>
std::vector<samples> gradients_in(const std::vector<samples>& at, const samples& upstream,
                                  const vkx::device& dev) {
  const auto found =
      vkx::vjp(Call{}, as_tensor<result_of<T, Call, I...>>(upstream, dev), as_tensor<T>(at[I], dev)...);
  std::vector<samples> all(sizeof...(I));
  ((all[I] = widened(std::get<I>(found))), ...);
  return all;
}

template <class Wide, class Call, std::size_t... I>
samples values_in(const std::vector<samples>& at) {
  samples values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = value_of(Call{}(one_lane<Wide>(at[I][i])...));
  return values;
}

template <class T, class Call, std::size_t... I>
subject subject_of(std::index_sequence<I...> /*operands*/) {
  using wide = std::conditional_t<std::floating_point<T>, double, complex>;
  return {sizeof...(I),
          !std::floating_point<T>,
          !std::floating_point<result_of<T, Call, I...>>,
          values_in<wide, Call, I...>,
          gradients_in<T, Call, I...>,
          sizeof(T) == sizeof(wide) ? 2e-8 : 2e-6};
}

/// `smooth` is where the real parts of the operands lie.
template <std::size_t Arity, class... T, class Call>
void check_op(std::string_view name, Call /*call*/, accuracy::interval smooth) {
  (check_subject(name, subject_of<T, Call>(std::make_index_sequence<Arity>{}), smooth), ...);
}

// Ops that are exact, and so not in the accuracy table, share kernels. These take real and complex numbers.
inline constexpr auto arithmetic = [](auto a, auto b) {
  return (+a - vkx::square(b)) * -a + vkx::reciprocal(b);
};
inline constexpr auto parts = [](auto a, auto b) {
  return vkx::make_complex(vkx::abs(a) * vkx::real(b), vkx::angle(a) + vkx::imag(b)) * vkx::conj(b) +
         vkx::sign(a);
};

/// A new row in the op table is covered here. No sample is within a step of a kink.
template <std::floating_point T>
void check_real_ops() {
  accuracy::for_each_op(
      []<class Row>(const Row& row) { check_op<Row::arity, T>(row.name, row.call, row.smooth); });
  check_op<2, T>("arithmetic", arithmetic, {0.5, 2});
  check_op<2, T>("parts", parts, {-2, 2});
  check_op<3, T>("choices",
                 [](auto a, auto b, auto c) {
                   return vkx::minimum(a, b) + 2 * vkx::maximum(b, c) + 4 * vkx::clip(a, b, c) +
                          8 * vkx::where(a < c, b, c) + vkx::copysign(a, b);
                 },
                 {-2, 2});
  check_op<2, T>("whole numbers",
                 [](auto a, auto b) {
                   return vkx::fmod(5 * a, b) + 2 * vkx::remainder(-3 * a, b) + a % b +
                          vkx::true_divide(a, b) + vkx::floor_divide(a, b) + vkx::floor(a) + vkx::ceil(a) +
                          vkx::trunc(b) + vkx::round(b);
                 },
                 {0.5, 3});
}

}  // namespace test::op_gradients
