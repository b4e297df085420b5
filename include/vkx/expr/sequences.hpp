// Evenly spaced values. They are computed on the host, in 64 bits, so every device gets the same ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

#include "vkx/expr/creation.hpp"

namespace vkx {
namespace detail {

/// How many steps of `step` start before `stop`.
template <std::integral Wide>
std::uint64_t steps_before(Wide start, Wide stop, std::int64_t step) {
  if (step > 0 ? stop <= start : stop >= start) return 0;
  const auto rise = static_cast<std::uint64_t>(stop) - static_cast<std::uint64_t>(start);
  const auto size = static_cast<std::uint64_t>(step);
  return (step > 0 ? (rise - 1) / size : (0 - rise - 1) / (0 - size)) + 1;
}

/// What to divide two values by, so that the span between them does not overflow.
inline double scale_for_span(const auto& from, const auto& to) {
  return std::isinf(std::abs(to - from)) ? 2 : 1;
}

template <class T>
using arange_bound_t =
    std::conditional_t<integer_element<T>,
                       std::conditional_t<std::same_as<T, std::uint64_t>, T, std::int64_t>, double>;

}  // namespace detail

/// start, start + step, ... up to but not including stop.
template <element T, detail::scalar Start, detail::scalar Stop, detail::scalar Step = int>
  requires detail::integer_element<T> || detail::floating_element<T>
tensor<T> arange(Start start, Stop stop, Step step = 1, const device& target = default_device()) {
  using wide = detail::arange_bound_t<T>;
  const auto first = detail::scalar_as<wide>("arange", start);
  const auto end = detail::scalar_as<wide>("arange", stop);
  const auto stride =
      detail::scalar_as<std::conditional_t<std::integral<T>, std::int64_t, double>>("arange", step);
  if (stride == 0) detail::fail<value_error>("arange", "the step is zero");
  if constexpr (std::integral<T>) {
    return detail::generate<T>(
        "arange", {detail::steps_before(first, end, stride)}, target, [&](std::int64_t i) {
          const auto rise = static_cast<std::uint64_t>(i) * static_cast<std::uint64_t>(stride);
          return detail::element_from<T>("arange",
                                         static_cast<wide>(static_cast<std::uint64_t>(first) + rise));
        });
  } else {
    if (!std::isfinite(first) || !std::isfinite(end) || std::isnan(stride))
      detail::fail<value_error>("arange", "the bounds must be finite, and the step a number");
    const double scale = detail::scale_for_span(first, end);
    const double origin = first / scale;
    const double steps = std::ceil((end / scale - origin) / stride * scale);
    const double count = (stride > 0 ? first < end : first > end) ? std::clamp(steps, 1.0, 0x1p62) : 0;
    const double rise = stride / scale;
    return detail::generate<T>("arange", {static_cast<std::int64_t>(count)}, target, [=](std::int64_t i) {
      return static_cast<T>(i == 0 ? first : (origin + static_cast<double>(i) * rise) * scale);
    });
  }
}

template <element T>
tensor<T> arange(detail::scalar auto start, detail::scalar auto stop, const device& target) {
  return arange<T>(start, stop, 1, target);
}

template <element T>
tensor<T> arange(detail::scalar auto stop, const device& target = default_device()) {
  return arange<T>(0, stop, 1, target);
}

/// `count` values from `first` to `last`, both included. Integers round down, as in NumPy.
template <element T>
tensor<T> linspace(detail::scalar auto first, detail::scalar auto last, std::int64_t count,
                   const device& target = default_device()) {
  using wide = std::conditional_t<detail::complex_element<T>, std::complex<double>, double>;
  const auto from = detail::scalar_as<wide>("linspace", first);
  const auto to = detail::scalar_as<wide>("linspace", last);
  const auto steps = static_cast<double>(count > 1 ? count - 1 : 1);
  const double scale = detail::scale_for_span(from, to);
  const wide origin = from / scale;
  const wide step = (to / scale - origin) / steps;
  return detail::generate<T>("linspace", {count}, target, [=](std::int64_t i) {
    wide value = i == 0 ? from : i == count - 1 ? to : (origin + static_cast<double>(i) * step) * scale;
    if constexpr (std::integral<T>) value = std::floor(value);
    return detail::element_from<T>("linspace", value);
  });
}

}  // namespace vkx
