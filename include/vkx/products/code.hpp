// What products ask of an element type, without static types.
#pragma once

#include <array>
#include <cstdint>

#include "vkx/primitives/reduce.hpp"

namespace vkx::detail {

struct panel_product;

/// Small matrices side by side, one to a lane. They are row-major, and each element is a run of `lanes`.
struct lanes_product {
  const std::byte* left;
  const std::byte* right;
  std::byte* result;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t lanes;  ///< Whole vectors.
};

/// A matrix whose rows are dense, times a dense vector. The steps are in bytes.
struct vector_product_task {
  const std::byte* matrix;
  std::int64_t row_step;
  std::int64_t rows;
  std::int64_t columns;
  const std::byte* vector;
  std::byte* result;  ///< Dense.
};

/// For the type in which the terms are added up.
struct product_code {
  dtype type;
  std::int64_t width;  ///< Of a vector.
  std::int64_t strip_rows;
  array_ref<void (*const)(const panel_product&)> multiply_panel;  ///< Of 1, 2, ... vectors.
  void (*multiply_lanes)(const lanes_product&);
  void (*matrix_by_vector)(const vector_product_task&);
  void (*vector_by_matrix)(const vector_product_task&);
  decltype(kernel::trace) plus_product;  ///< (c, a, b) -> c + a b
  reduce sum_of_products;
};

/// The same with what its gradients need, which is null if none can be asked for.
struct product_type {
  const product_code* code;
  const gradient_code* gradients = nullptr;
  graph_value (*conjugate)(const graph_value&) = nullptr;

  bool operator==(const product_type&) const = default;
};

}  // namespace vkx::detail
