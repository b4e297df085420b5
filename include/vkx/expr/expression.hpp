// The members that every expression has, tensors included.
#pragma once

#include <concepts>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "vkx/core/axis_map.hpp"
#include "vkx/graph/value.hpp"
#include "vkx/ops/op.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx {

template <element T>
class tensor;

namespace detail {

struct expression_algebra;
struct expression_base : operand_base {
  using algebra = expression_algebra;
};

template <class E>
inline constexpr bool is_tensor = false;
template <class T>
inline constexpr bool is_tensor<tensor<T>> = true;

/// `as_chain(e)` is the chain that stands for an expression. Each kind of expression has an overload.
template <class E>
using chain_t = std::remove_cvref_t<decltype(as_chain(std::declval<E>()))>;

template <class Derived, class T>
class expression_members : public expression_base {
 public:
  using value_type = T;

  vkx::shape shape() const { return own_space().extents; }
  int rank() const { return rank_of(own_space().extents); }
  std::int64_t size() const { return own_space().size; }
  vkx::device device() const { return own_space().device; }

  tensor<T> to(const vkx::device& target) const {
    const tensor<T> here = self();
    return tensor<T>(share(moved_to(elements_of(here), target)));
  }

  tensor<T> clone() const {
    if constexpr (is_tensor<Derived>) {
      return tensor<T>(share(dense_copy(backend_of(own_space().device), elements_of(self()))));
    } else {
      return self();
    }
  }

  void copy_to(std::span<T> values) const {
    if (std::ssize(values) != size()) {
      fail<shape_error>("copy_to", "shape ", shape(), " has ", size(), " elements, but the span has ",
                        values.size());
    }
    if (writes_host_memory(own_space().device) && !is_dense_tensor()) {
      const view target = borrowed_view(values.data(), false, own_space().extents, dtype_of<T>);
      assign_chains({&target}, readable(as_chain(self())));
    } else {
      download(elements_of(for_reading()), values.data());
    }
  }

  std::vector<T> to_vector() const try {
    const auto count = static_cast<std::size_t>(size());
    if constexpr (std::same_as<T, bool>) {
      const view flags =
          allocate_view({shape(), size(), cpu()}, dtype::boolean);  // vector<bool> packs its bits
      T* const first = reinterpret_cast<T*>(flags.host_address());
      copy_to_new(first);
      return std::vector<T>(first, first + count);
    } else {
      std::vector<T> values(count);
      copy_to_new(values.data());
      return values;
    }
  } catch (const std::bad_alloc&) {
    refuse_host_bytes(static_cast<std::uint64_t>(size()) * sizeof(T));
  }

  T item() const {
    if (size() != 1) fail<shape_error>("item", "shape ", shape(), " does not have exactly one element");
    T value{};
    download(elements_of(for_reading()), &value);
    return value;
  }

  auto reshape(const vkx::shape& extents) const {
    const vkx::shape wanted = reshaped_extents(own_space(), extents);
    if constexpr (is_tensor<Derived>) {
      return tensor<T>(share(reshaped(backend_of(own_space().device), elements_of(self()), wanted)));
    } else {
      return reshaped_chain(as_chain(self()), wanted);
    }
  }

  auto transpose() const { return mapped(transpose_map(shape())); }
  auto matrix_transpose() const { return mapped(matrix_transpose_map(shape())); }
  auto permute(const vkx::shape& order) const { return mapped(permute_map(shape(), order)); }
  auto diagonal() const { return mapped(diagonal_map(shape())); }
  auto broadcast_to(const vkx::shape& extents) const { return mapped(broadcast_map(shape(), extents)); }
  auto unsqueeze(std::int64_t axis) const { return mapped(unsqueeze_map(shape(), axis)); }
  auto squeeze(std::int64_t axis) const { return mapped(squeeze_map(shape(), axis)); }

  /// Each item is an integer, a `range` or `ellipsis`.
  template <std::convertible_to<slice_item>... Items>
  auto slice(const Items&... items) const {
    return mapped(slice_map(shape(), std::array<slice_item, sizeof...(Items)>{items...}));
  }

  auto operator[](std::integral auto index) const { return slice(index); }

  template <class... Items>
    requires(operand<Items> || ...)
  const Derived& slice(const Items&... /*items*/) const {
    static_assert(never<Items...>,
                  "slice takes integers and ranges: for indices use vkx::take, and for a mask vkx::nonzero "
                  "or vkx::where");
    return self();
  }

  template <std::same_as<bool> Bool>
  explicit operator Bool() const {
    static_assert(never<Bool>,
                  "an expression is no truth value: use .item(), after vkx::all or vkx::any if it has "
                  "several elements");
    return false;
  }

  /// The values, for the host to look at. A lazy value allows that while it is being differentiated.
  friend tensor<T> for_host(const Derived& source) { return source.for_reading(); }

 private:
  tensor<T> for_reading() const {
    if constexpr (is_tensor<Derived>) {
      return self();
    } else {
      return readable(as_chain(self()));
    }
  }

  const Derived& self() const { return static_cast<const Derived&>(*this); }

  /// Into memory that no tensor shares, so a tensor's elements need no check for overlap.
  void copy_to_new(T* first) const {
    if constexpr (is_tensor<Derived>) {
      download(elements_of(self()), first);
    } else {
      copy_to({first, static_cast<std::size_t>(size())});
    }
  }

  bool is_dense_tensor() const {
    if constexpr (is_tensor<Derived>) return elements_of(self()).is_dense();
    return false;
  }

  const domain& own_space() const { return space_of(self()); }

  auto mapped(const axis_map& map) const {
    if constexpr (is_tensor<Derived>) {
      return tensor<T>(share(mapped_view(elements_of(self()), map)));
    } else {
      return strided_chain(as_chain(self()), map);
    }
  }
};

}  // namespace detail

template <class E>
concept expression = std::derived_from<std::remove_cvref_t<E>, detail::expression_base>;

template <expression E>
using value_type_t = typename std::remove_cvref_t<E>::value_type;

}  // namespace vkx
