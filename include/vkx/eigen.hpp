// Eigen's matrices as tensors, and tensors as Eigen's matrices, without a copy. Link `vkx::eigen`.
#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "vkx/vkx.hpp"

namespace vkx {
namespace detail {

// The 16-bit floats have the same bits in both libraries.
template <class T>
using as_eigen_t = std::conditional_t<std::same_as<T, float16>, Eigen::half,
                                      std::conditional_t<std::same_as<T, bfloat16>, Eigen::bfloat16, T>>;
template <class T>
using from_eigen_t = std::conditional_t<std::same_as<T, Eigen::half>, float16,
                                        std::conditional_t<std::same_as<T, Eigen::bfloat16>, bfloat16, T>>;

/// A matrix, an array, or a block, map or transpose of one.
template <class M>
concept eigen_in_memory =
    (M::Flags & Eigen::DirectAccessBit) != 0 && element<from_eigen_t<typename M::Scalar>>;

/// A map that keeps its tensor alive.
template <class T, int Order, class Stride>
class eigen_map : public Eigen::Map<Eigen::Matrix<as_eigen_t<T>, Eigen::Dynamic, Eigen::Dynamic, Order>,
                                    Eigen::Unaligned, Stride> {
 public:
  eigen_map(const tensor<T>& source, const view& matrix, const Stride& steps)
      : eigen_map::Map(reinterpret_cast<as_eigen_t<T>*>(address_on_host("as_eigen", matrix)),
                       matrix.extents[0], matrix.extents[1], steps),
        source_(source) {}
  eigen_map(const eigen_map&) = default;

  /// As for any map, these write the elements.
  using eigen_map::Map::operator=;
  eigen_map& operator=(const eigen_map& other) {
    eigen_map::Map::operator=(other);
    return *this;
  }

 private:
  tensor<T> source_;
};

/// A vector is a column, as in Eigen.
inline view as_matrix(view elements) {
  if (elements.extents.size() > 2)
    fail<shape_error>("as_eigen", "shape ", elements.extents, " has more than two axes");
  while (elements.extents.size() < 2) {
    elements.extents.push_back(1);
    elements.strides.push_back(1);
  }
  return elements;
}

}  // namespace detail

/// A CPU tensor over the matrix's memory, which must outlive it. What is a vector at compile time has one
/// axis.
template <class Matrix>
  requires detail::eigen_in_memory<std::remove_cvref_t<Matrix>>
auto borrow(Matrix&& matrix) {
  using plain = std::remove_cvref_t<Matrix>;
  static_assert(
      std::is_lvalue_reference_v<Matrix> || !std::is_base_of_v<Eigen::PlainObjectBase<plain>, plain>,
      "a temporary matrix would be gone before the tensor is used: name it first");
  using T = detail::from_eigen_t<typename plain::Scalar>;
  using pointee =
      std::conditional_t<std::is_const_v<std::remove_pointer_t<decltype(matrix.data())>>, const T, T>;
  auto* const first = reinterpret_cast<pointee*>(matrix.data());
  if constexpr (plain::IsVectorAtCompileTime) {
    return borrow(first, {matrix.size()}, {matrix.innerStride()});
  } else {
    return borrow(first, {matrix.rows(), matrix.cols()}, {matrix.rowStride(), matrix.colStride()});
  }
}

/// An `Eigen::Map` of a CPU tensor with at most two axes, and any strides.
template <element T>
auto as_eigen(const tensor<T>& source) {
  using steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const detail::view matrix = detail::as_matrix(elements_of(source));
  return detail::eigen_map<T, Eigen::RowMajor, steps>(source, matrix,
                                                      steps(matrix.strides[0], matrix.strides[1]));
}

/// The same for a tensor that is known to be `Eigen::RowMajor` or `Eigen::ColMajor`. Eigen vectorises only
/// these.
template <Eigen::StorageOptions Order, element T>
auto as_eigen(const tensor<T>& source) {
  constexpr int inner = Order == Eigen::RowMajor ? 1 : 0;
  const detail::view matrix = detail::as_matrix(elements_of(source));
  // A BLAS, if Eigen calls one, also wants the rows or columns in order, and apart.
  const std::int64_t outer_stride =
      matrix.extents[1 - inner] > 1 ? matrix.strides[1 - inner] : matrix.extents[inner];
  if (matrix.size > 0 &&
      ((matrix.extents[inner] > 1 && matrix.strides[inner] != 1) || outer_stride < matrix.extents[inner]))
    detail::fail<value_error>("as_eigen", "the strides ", source.strides(), " are not ",
                              inner == 1 ? "row" : "column", "-major; leave the order out");
  return detail::eigen_map<T, Order, Eigen::OuterStride<>>(source, matrix, outer_stride);
}

}  // namespace vkx
