// Fourier transforms, with NumPy's names, signs and scaling.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>

#include "vkx/expr/rearranging.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/fft/transforms.hpp"

namespace vkx {
namespace detail {

/// 16-bit floats are transformed in `float`.
template <class E>
using spectrum_t = std::complex<compute_t<real_t<floating_t<E>>>>;

template <class E>
inline constexpr origin transform_origin =
    chain_t<const E&>::inputs::moves ? std::max(chain_t<const E&>::inputs::from, origin::graph)
                                     : origin::tensor;

inline std::int64_t checked_length(const char* operation, std::int64_t n) {
  if (n < 1 || n > INT32_MAX) fail<shape_error>(operation, "the length must be from 1 to 2^31 - 1, not ", n);
  return n;
}

/// Along each of the axes, or along all if there is no list.
template <transform_kind Kind, class E>
auto transform_along(const char* operation, const E& source, const axis_list* axes) {
  using T = spectrum_t<E>;
  graph_value values = forget(as_type<T>(source));
  for (const std::int64_t axis : listed_axes(operation, source.rank(), axes)) {
    const int own = static_cast<int>(axis);
    values = transformed<T, transform_origin<E>, Kind>::of(values, own,
                                                           checked_length(operation, values->extents[own]));
  }
  return result_chain<T, E>(values);
}

/// Rolls by half of each axis, forwards or back.
template <class E>
auto shifted(const char* operation, const E& source, const axis_list* axes, std::int64_t direction) {
  auto result = gatherable(source);
  for (const std::int64_t axis : listed_axes(operation, source.rank(), axes))
    result = rolled_chain(result, direction * (source.shape()[axis] / 2), axis);
  return result;
}

/// The first `count` frequencies of a signal of length `n`. From `first_negative` on, they wrap round.
template <class T>
tensor<T> frequencies(const char* operation, std::int64_t n, double spacing, const device& target,
                      std::int64_t count, std::int64_t first_negative) {
  const double span = static_cast<double>(checked_length(operation, n)) * spacing;
  if (span == 0) fail<value_error>(operation, "the spacing is zero");
  return generate<T>(operation, {count}, target, [&](std::int64_t k) {
    return static_cast<T>(static_cast<double>(k < first_negative ? k : k - n) / span);
  });
}

}  // namespace detail

namespace fft {

// name(e, axis), name2(e) along the last two axes, and namen(e, axes), by default along all.
#define VKX_TRANSFORM(name, kind)                                                         \
  template <expression E, class = detail::instruction_set>                                \
  auto name##n(const E& source, const detail::axis_list& axes) {                          \
    return detail::transform_along<detail::transform_kind::kind>(#name, source, &axes);   \
  }                                                                                       \
  template <expression E, class = detail::instruction_set>                                \
  auto name##n(const E& source) {                                                         \
    return detail::transform_along<detail::transform_kind::kind>(#name, source, nullptr); \
  }                                                                                       \
  template <expression E, class = detail::instruction_set>                                \
  auto name##2(const E& source) {                                                         \
    return name##n(source, {-1, -2});                                                     \
  }                                                                                       \
  template <expression E, class = detail::instruction_set>                                \
  auto name(const E& source, std::int64_t axis = -1) {                                    \
    return name##n(source, axis);                                                         \
  }

VKX_TRANSFORM(fft, forward)
VKX_TRANSFORM(ifft, inverse)
#undef VKX_TRANSFORM

/// The first n / 2 + 1 elements of a real signal's spectrum.
template <expression E, class = detail::instruction_set>
auto rfft(const E& source, std::int64_t axis = -1) {
  using namespace detail;
  static_assert(!complex_element<value_type_t<E>>,
                "rfft takes real numbers: use fft, or take the real part first");
  using T = spectrum_t<E>;
  const int own = checked_axis("rfft", axis, source.rank());
  return result_chain<T, E>(transformed<T, transform_origin<E>, transform_kind::from_real>::of(
      forget(as_type<real_t<T>>(source)), own, checked_length("rfft", source.shape()[own])));
}

/// The real signal of length `n`. The spectrum is first cut or padded to n / 2 + 1 elements.
template <expression E, class = detail::instruction_set>
auto irfft(const E& source, std::int64_t n, std::int64_t axis = -1) {
  using namespace detail;
  using T = spectrum_t<E>;
  const int own = checked_axis("irfft", axis, source.rank());
  return result_chain<real_t<T>, E>(transformed<T, transform_origin<E>, transform_kind::to_real>::of(
      with_length(forget(as_type<T>(source)), own, checked_length("irfft", n) / 2 + 1), own, n));
}

template <expression E, class = detail::instruction_set>
auto rfft2(const E& source) {
  return fft(rfft(source), -2);
}

/// `n` is the length of the result's rows.
template <expression E, class = detail::instruction_set>
auto irfft2(const E& source, std::int64_t n) {
  return irfft(ifft(source, -2), n);
}

/// Moves the zero frequency to the middle of some axes, by default all.
template <expression E>
auto fftshift(const E& source, const detail::axis_list& axes) {
  return detail::shifted("fftshift", source, &axes, 1);
}

template <expression E>
auto fftshift(const E& source) {
  return detail::shifted("fftshift", source, nullptr, 1);
}

template <expression E>
auto ifftshift(const E& source, const detail::axis_list& axes) {
  return detail::shifted("ifftshift", source, &axes, -1);
}

template <expression E>
auto ifftshift(const E& source) {
  return detail::shifted("ifftshift", source, nullptr, -1);
}

/// In cycles for each unit of `spacing`.
template <element T>
  requires detail::floating_element<T>
tensor<T> fftfreq(std::int64_t n, double spacing = 1, const device& target = default_device()) {
  return detail::frequencies<T>("fftfreq", n, spacing, target, n, n - n / 2);
}

template <element T>
  requires detail::floating_element<T>
tensor<T> rfftfreq(std::int64_t n, double spacing = 1, const device& target = default_device()) {
  return detail::frequencies<T>("rfftfreq", n, spacing, target, n / 2 + 1, n);
}

}  // namespace fft
}  // namespace vkx
