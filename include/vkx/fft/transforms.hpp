// Transforms of any length, composed from the primitive. A long smooth one is two shorter ones over a grid;
// any other is Bluestein's convolution with a chirp. Each of the four kinds has another as its gradient.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "vkx/expr/creation.hpp"
#include "vkx/fft/cpu.hpp"
#include "vkx/fft/primitive.hpp"
#include "vkx/fft/tables.hpp"

namespace vkx::detail {

struct twiddle_op : basic_op<takes::complexes> {
  static constexpr auto name = "twiddle";
  VKX_INLINE static auto formula(const auto& x, const auto& w) { return fft_step::twiddled(x, w); }
};

struct untangle_op : basic_op<takes::complexes> {
  static constexpr auto name = "untangle";
  VKX_INLINE static auto formula(const auto& own, const auto& mirror, const auto& w) {
    return fft_step::untangled(own, mirror, w);
  }
};

template <class T, std::size_t Radix>
struct butterfly_body {
  static constexpr std::size_t output_count = Radix;
  static void run(const auto& port) {
    std::array<lanes_of<T, trace_family>, Radix> x;
    for (std::size_t i = 0; i < Radix; ++i) x[i] = load_element<T>(port, i);
    x = fft_step::butterfly(x);
    for (std::size_t i = 0; i < Radix; ++i) store_element<T>(port, i, x[i]);
  }
};

/// Cut short, or padded with zeros.
inline graph_value with_length(const graph_value& x, int axis, std::int64_t length) {
  if (x->extents[axis] >= length) return x->extents[axis] == length ? x : sliced(x, axis, {0, length});
  const domain whole = checked_domain("fft", with_extent(x->extents, axis, length), x->device);
  return placed({whole, {range_map(whole.extents, axis, {0, x->extents[axis]})}}, {x});
}

inline namespace VKX_ISA {

template <class T>
inline constexpr transform_code transform_code_for{
    lane_transforms<T>::run,
    []<std::size_t... I>(std::index_sequence<I...>) {
      return std::array<transform_code::tracer, radices.size()>{
          trace_body<butterfly_body<T, std::size_t{radices[I]}>>...};
    }(std::make_index_sequence<radices.size()>{}),
    trace_body<store_each<binary_formula<twiddle_op, T>>>,
    trace_body<store_each<op_formula<untangle_op, input_formula<T>, input_formula<T>, input_formula<T>>>>};

/// On constants. `T` is complex.
template <class T>
class transforms {
  using R = real_t<T>;
  using enum transform_kind;

 public:
  static graph_value complex(const graph_value& x, int axis, bool is_inverse) {
    const std::int64_t n = x->extents[axis];
    if (is_direct(x, axis, n))
      return transformed_rows(transform_code_for<T>, is_inverse ? inverse : forward, x, axis, n);
    if (x->size == 0) return x;
    const std::int64_t after = row_major_strides(x->extents)[axis];
    const graph_value rows = reshaped(x, {x->size / n / after, n, after});
    return reshaped(is_smooth(n) ? by_grid(rows, is_inverse) : by_chirp(rows, is_inverse), x->extents);
  }

  /// Along the last axis.
  static graph_value of_reals(const graph_value& x) {
    const int axis = rank_of(x->extents) - 1;
    const std::int64_t half = x->extents[axis] / 2;
    if (x->extents[axis] % 2 != 0)
      return sliced(complex(forget(as_type<T>(of<R>(x))), axis, false), axis, {0, half + 1});
    if (is_direct(x, axis, half)) return transformed_rows(transform_code_for<T>, from_real, x, axis, half);
    const graph_value z = complex(regrouped(x), axis, false);
    const graph_value w = table(twiddle_table::untangling, half, 0, x);
    const auto part = [&](const range& own, const range& mirror, const range& factors) {
      return untangled(sliced(z, axis, own), sliced(z, axis, mirror), sliced(w, 0, factors));
    };
    return joined(
        joining::along_axis,
        {part({0, 1}, {0, 1}, {0, 1}), part({1}, {{}, 0, -1}, {1, half}), part({0, 1}, {0, 1}, {half})},
        axis);
  }

  /// Along the last axis, which has n / 2 + 1 elements.
  static graph_value to_reals(const graph_value& x, std::int64_t n) {
    const int axis = rank_of(x->extents) - 1;
    const std::int64_t half = n / 2;
    if (n % 2 != 0) {
      const graph_value whole =
          joined(joining::along_axis, {x, conjugated(sliced(x, axis, {{}, 0, -1}))}, axis);
      return forget(vkx::real(of<T>(complex(whole, axis, true))));
    }
    if (is_direct(x, axis, half)) return transformed_rows(transform_code_for<T>, to_real, x, axis, half);
    const graph_value w = conjugated(table(twiddle_table::untangling, half, 0, x));
    const auto end = [&](const range& which) {
      return forget(as_type<T>(vkx::real(of<T>(sliced(x, axis, which)))));
    };
    const graph_value first = untangled(end({0, 1}), end({half}), sliced(w, 0, {0, 1}));
    const graph_value rest =
        untangled(sliced(x, axis, {1, half}), sliced(x, axis, {half - 1, 0, -1}), sliced(w, 0, {1, half}));
    return regrouped(complex(joined(joining::along_axis, {first, rest}, axis), axis, true));
  }

 private:
  template <class U>
  static auto of(const graph_value& x) {
    return rule_operand<U, origin::graph>(x);
  }
  static graph_value conjugated(const graph_value& x) { return forget(vkx::conj(of<T>(x))); }
  static graph_value twiddled(const graph_value& x, const graph_value& w, bool is_conjugated) {
    return forget(apply_op<twiddle_op>(of<T>(x), of<T>(is_conjugated ? conjugated(w) : w)));
  }
  static graph_value untangled(const graph_value& own, const graph_value& mirror, const graph_value& w) {
    return forget(apply_op<untangle_op>(of<T>(own), of<T>(mirror), of<T>(w)));
  }

  static graph_value table(twiddle_table kind, std::int64_t n, std::int64_t m, const graph_value& like) {
    return cached_table({kind, n, m, dtype_of<T>, like->device},
                        kind == twiddle_table::chirp_spectrum ? chirp_spectrum : roots_of_unity);
  }

  static bool is_direct(const graph_value& x, int axis, std::int64_t length) {
    return is_smooth(length) && length <= longest_row(x->device, dtype_of<T>, x->size / x->extents[axis]);
  }

  // The next two take [before, n, after].

  static graph_value by_grid(const graph_value& x, bool is_inverse) {
    const std::int64_t n = x->extents[1];
    std::int64_t rows = 1;
    for (std::int64_t divisor = 2;
         divisor * divisor <= n && divisor <= longest_row(x->device, dtype_of<T>, n); ++divisor)
      rows = n % divisor == 0 ? divisor : rows;
    const graph_value columns =
        with_axis_moved(reshaped(x, {x->extents[0], rows, n / rows, x->extents[2]}), 1, 2);
    const graph_value w = reshaped(table(twiddle_table::grid, n / rows, rows, x), {n / rows, rows, 1});
    return complex(twiddled(complex(columns, 2, is_inverse), w, is_inverse), 1, is_inverse);
  }

  /// The chirp is symmetric, so the inverse has the conjugate of its spectrum.
  static graph_value by_chirp(const graph_value& x, bool is_inverse) {
    const std::int64_t n = x->extents[1];
    std::int64_t padded = divide_up(2 * n - 1, 16) * 16;
    while (!is_smooth(padded)) padded += 16;
    const graph_value chirp = reshaped(table(twiddle_table::chirp, n, 0, x), {n, 1});
    const graph_value spectrum = reshaped(table(twiddle_table::chirp_spectrum, n, padded, x), {padded, 1});
    const graph_value spread = complex(with_length(twiddled(x, chirp, is_inverse), 1, padded), 1, false);
    const graph_value result = twiddled(
        with_length(complex(twiddled(spread, spectrum, is_inverse), 1, true), 1, n), chirp, is_inverse);
    return is_inverse ? forget(of<T>(result) * (1 / static_cast<double>(n))) : result;
  }

  static view chirp_spectrum(const table_key& key) {
    const graph_value chirp =
        conjugated(share(roots_of_unity({twiddle_table::chirp, key.n, 0, key.type, cpu()})));
    const graph_value wrapped = joined(
        joining::along_axis, {with_length(chirp, 0, key.m - key.n + 1), sliced(chirp, 0, {{}, 0, -1})}, 0);
    return *compute(std::array{complex(wrapped, 0, false)})[0];
  }
};

/// Its inputs are the result, as a constant, and the operand. `From` is `tensor` if no gradient can be asked
/// for.
template <class T, origin From, transform_kind Kind>
struct transformed {
  static constexpr auto name = "fft";
  static constexpr auto role = node_role::alias;

  int axis;

  bool operator==(const transformed&) const = default;

  /// `n` is the length of the signal, which the operand's already suits.
  static graph_value of(const graph_value& x, int axis, std::int64_t n) {
    graph_value result = constant(stopped(x), axis, n);
    if constexpr (From != origin::tensor) {
      using U = std::conditional_t<Kind == transform_kind::to_real, real_t<T>, T>;
      return result_of(make_node(transformed{axis}, *result, std::array{result, x}, rule), 0, *result,
                       result->type, &gradient_code_for<U>);
    }
    return result;
  }

 private:
  using enum transform_kind;

  static graph_value constant(const graph_value& x, int axis, [[maybe_unused]] std::int64_t n) {
    const int last = rank_of(x->extents) - 1;
    if constexpr (Kind == from_real) {
      return with_axis_moved(transforms<T>::of_reals(with_axis_moved(x, axis, last)), last, axis);
    } else if constexpr (Kind == to_real) {
      return with_axis_moved(transforms<T>::to_reals(with_axis_moved(x, axis, last), n), last, axis);
    } else {
      return transforms<T>::complex(x, axis, Kind == inverse);
    }
  }

  static void rule(backward_step& turn) {
    const int own = primitive_of<transformed>(*turn.source).axis;
    const graph_value& x = turn.input(1);
    const std::int64_t n = (Kind == to_real ? turn.result : x)->extents[own];
    constexpr transform_kind back = Kind == to_real ? from_real : Kind == inverse ? forward : inverse;
    const auto adjoint = rule_operand<T, From>(transformed < T, From == origin::lazy ? From : origin::tensor,
                                               back > ::of(with_length(turn.gradient, own, n), own, n));
    const auto length = static_cast<double>(n);
    if constexpr (Kind == to_real) {
      // Each element between the ends also stands for its mirror image.
      shape line = x->extents;
      std::fill(line.begin(), line.end(), 1);
      const auto weights = generate<real_t<T>>(
          name, with_extent(line, own, n / 2 + 1), x->device,
          [&](std::int64_t k) { return static_cast<real_t<T>>((k == 0 || 2 * k == n ? 1 : 2) / length); });
      turn.send(x, forget(adjoint * weights));
    } else if constexpr (Kind == from_real) {
      turn.send(x, forget(vkx::real(adjoint) * length));
    } else {
      turn.send(x, forget(adjoint * (Kind == forward ? length : 1 / length)));
    }
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
