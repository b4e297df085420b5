// Moves elements between a file and any device, a part at a time, so the host never holds a GPU's whole
// tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "vkx/core/file.hpp"
#include "vkx/core/small_vector.hpp"
#include "vkx/core/view.hpp"
#include "vkx/io/wide_value.hpp"

namespace vkx::detail {

/// How a file holds an array.
struct stored_array {
  dtype type;
  dtype written_as;  ///< The same, except that .npy writes bfloat16 as float32.
  shape extents;
  bool is_swapped = false;
  bool is_column_major = false;

  /// Refuses, in the name of `file`, a shape that no tensor can have.
  std::uint64_t bytes(const named_file& file) const;
};

/// Refuses a conversion that the request does not allow.
void require_conversion(const named_file& file, const stored_array& stored, const load_request& request);

/// A dense, row-major view of the elements that come next in `file`. The caller has checked that they are
/// there.
view read_elements(byte_source& file, const stored_array& stored, const load_request& request,
                   const device& target);

/// A view's elements in row-major order, as a file holds them.
class written_elements {
 public:
  written_elements(const view& source, dtype written_as, bool is_swapped = false);

  /// The next part, which is good until the next call. It is empty at the end.
  array_ref<const std::byte> next();

  void write_to(output_file& file);

 private:
  view source_;
  dtype written_as_;
  bool is_swapped_;
  std::int64_t done_ = 0;
  small_vector<std::byte> fetched_;
  small_vector<std::byte> widened_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/io/stored_array.ipp")
