// An element inside a kernel: lanes, with the element type that they stand for. `map` hands these out.
#pragma once

#include <cstddef>
#include <utility>

#include "vkx/math/element.hpp"
#include "vkx/ops/op.hpp"

namespace vkx::detail {

template <class Family>
struct lane_algebra;

template <class Number>
struct refused_number {
  static_assert(never<Number>,
                "a value in map is no C++ number: use vkx's functions, such as vkx::exp for std::exp");
  static constexpr bool value = true;
};

/// Lets a local variable in `map` be updated with `+=` and the like.
template <class Value>
struct in_place_operators : operand_base {
#define VKX_IN_PLACE(symbol) \
  friend VKX_INLINE Value& operator symbol##=(Value& a, const auto& b) { return a = a symbol b; }
  VKX_EACH_COMPOUND_OPERATOR(VKX_IN_PLACE)
#undef VKX_IN_PLACE
};

template <class T, class Family>
struct lane_value : in_place_operators<lane_value<T, Family>> {
  using value_type = T;
  using algebra = lane_algebra<Family>;

  lanes_of<T, Family> lanes;

  VKX_INLINE explicit lane_value(const lanes_of<T, Family>& given) : lanes(given) {}
#if defined(__aarch64__) && !defined(__clang__)
  // Or g++ notes, for every function that returns one, that version 9 would have done so otherwise.
  VKX_INLINE lane_value(const lane_value& other) : lanes(other.lanes) {}
  lane_value& operator=(const lane_value&) = default;
#endif

  // These two are for the state of a `while_loop`.
  template <class U>
  VKX_INLINE static lane_value<U, Family> variable(const lane_value<U, Family>& start) {
    return start;
  }
  void change_lanes(const auto& change) { lanes = for_fields(lanes, change); }

  template <std::same_as<bool> Bool>
  explicit operator Bool() const {
    static_assert(!std::same_as<Bool, bool>, "a value in map cannot steer `if` or `?:`: use vkx::where");
    return false;
  }

#ifndef _LIBCPP_VERSION  // whose isnan(double) has the conversion looked at even when it is not chosen
  /// The exception specification is looked at as soon as this is chosen, so its message comes first.
  template <std::same_as<double> Number>
  operator Number() const noexcept(refused_number<Number>::value) {
    return 0;
  }
#endif
};

/// `x` as operand `I` of `Op`'s formula.
template <class Op, class Types, std::size_t I, class T, class Family>
VKX_INLINE auto formula_operand(const lane_value<T, Family>& x) {
  using promoted = typename Types::template operand<I>;
  if constexpr (std::same_as<promoted, bool> && I >= Op::conditions && !Op::takes_masks) {
    return convert_element<std::uint32_t, bool>(x.lanes);
  } else {
    return convert_element<promoted, T>(x.lanes);
  }
}

template <class Op, class Result, class Family, class... Lanes>
VKX_INLINE lanes_of<Result, Family> run_formula(const Lanes&... operands) {
  const auto result = Op::formula(operands...);
  if constexpr (std::same_as<Result, bool> && integer_lanes<std::remove_const_t<decltype(result)>>) {
    return result != 0;
  } else {
    return wrap<Result>(result);
  }
}

/// Tracing gains nothing from inlining, and this way a file compiles each op's tracer once.
template <class Op, class Result, class Family, class... Lanes>
VKX_OUTLINE lanes_of<Result, Family> trace_formula(Lanes... operands) {
  return run_formula<Op, Result, Family>(operands...);
}

template <class Family>
struct lane_algebra {
  static constexpr int priority = 10;

  template <class A>
  static constexpr bool admits = scalar<A> || requires(A a) { a.lanes; };

  /// A scalar in `map` may differ at the next call, so it is an argument of the shader. A literal is not.
  template <class T, bool IsLiteral = false>
  VKX_INLINE static lane_value<T, Family> lift(const compute_t<T>& value) {
    return lane_value<T, Family>(assemble_scalar<T, Family>(
        [&]<class V>(std::type_identity<V>, [[maybe_unused]] std::size_t part) VKX_INLINE_LAMBDA {
          element_t<V> number;
          if constexpr (complex_element<T>) {
            number = part == 0 ? value.real() : value.imag();
          } else {
            number = value;
          }
          return IsLiteral ? V(number) : Family::template argument<V>(number);
        }));
  }

  template <class Op, class... T>
  VKX_INLINE static auto apply(const lane_value<T, Family>&... x) {
    return compute<Op, signature_of<Op, lane_value<T, Family>...>>(std::index_sequence_for<T...>{}, x...);
  }

 private:
  template <class Op, class Types, std::size_t... I, class... Values>
  VKX_INLINE static auto compute(std::index_sequence<I...> /*positions*/, const Values&... x) {
    using T = typename Types::result;
    if constexpr (Family::is_traced) {
      return lane_value<T, Family>(trace_formula<Op, T, Family>(formula_operand<Op, Types, I>(x)...));
    } else {
      return lane_value<T, Family>(run_formula<Op, T, Family>(formula_operand<Op, Types, I>(x)...));
    }
  }
};

template <class Family>
struct literal_algebra;

/// What `slopes` gets inside a kernel. The scalars that it meets are literals.
template <class T, class Family>
struct slope_value : lane_value<T, Family> {
  using algebra = literal_algebra<Family>;

  VKX_INLINE explicit slope_value(const lanes_of<T, Family>& given) : lane_value<T, Family>(given) {}
};

template <class Family>
struct literal_algebra : lane_algebra<Family> {
  template <class T>
  VKX_INLINE static lane_value<T, Family> lift(const compute_t<T>& value) {
    return lane_algebra<Family>::template lift<T, true>(value);
  }

  template <class Op, class... T>
  VKX_INLINE static auto apply(const lane_value<T, Family>&... x) {
    return slope_value<typename signature_of<Op, lane_value<T, Family>...>::result, Family>(
        lane_algebra<Family>::template apply<Op>(x...).lanes);
  }
};

}  // namespace vkx::detail
