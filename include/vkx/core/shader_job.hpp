// Work for a shader whose skeleton is written by hand. The back end cuts it to fit the device's limits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "vkx/core/shader_features.hpp"
#include "vkx/core/view.hpp"

namespace vkx::detail {

/// The optional types that a shader has.
struct shader_types {
  bool float64 = false;
  bool int64 = false;
  bool float16 = false;

  shader_types operator|(const shader_types& more) const {
    return {float64 || more.float64, int64 || more.int64, float16 || more.float16};
  }
};

struct shader_source {
  std::string text;
  shader_types uses = {};
};

/// Every device accepts a descriptor at a multiple of this, and it is a whole number of any type's quads.
inline constexpr int binding_alignment = 256;

/// The bytes that a descriptor covers in order to reach these elements.
inline offset_range binding_window(offset_range elements, int element_bytes) {
  return {elements.first * element_bytes / binding_alignment * binding_alignment,
          (elements.last * element_bytes / binding_alignment + 1) * binding_alignment - 1};
}

/// The same shader for each of many items, such as the matrices of a batch.
///
/// Its push constants are `int first[4], step[4], count`, and then the `arguments`. Of the `count` items of
/// one dispatch, item `i` starts at element `first[k] + i * step[k]` of operand `k`. The word at offset 124
/// is the number, in the whole job, of the dispatch's first item.
struct shader_job {
  struct operand {
    const view* items;  ///< Along its first axis.
    bool is_written;
    /// If set, item `i` is the one element that lies `places[i]` further on, and `step` is 0. These rise.
    const std::int64_t* places = nullptr;
  };

  const char* name;
  /// These identify the shader, with each operand's type and whether it is written. `print` is called the
  /// first time only.
  shader_source (*print)(const shader_job&, const shader_features&);
  const void* subject = nullptr;
  std::int64_t items = 0;
  std::int64_t invocations_each = 1;              ///< The shader may get more in all, and must ignore those.
  std::int64_t workgroup_size = usual_workgroup;  ///< Specialization constant 0.
  array_ref<const operand> operands = {};         ///< At most four.
  array_ref<const std::int64_t> arguments = {};   ///< At most 22, of 32 bits each.
  array_ref<const std::int64_t> constants = {};   ///< The specialization constants from 1 on.
  /// The least that it must move for an item. By default, the whole item of each operand.
  std::int64_t bytes_each = 0;
};

/// Whether one item of a job may have so many bytes.
inline bool item_fits(const backend& executor, std::int64_t bytes) {
  return bytes + std::int64_t{2} * binding_alignment <=
         std::min<std::int64_t>(executor.binding_bytes(), INT32_MAX);
}

/// A dense list, as an operand that each of `items` sees whole.
inline view shared_by(std::int64_t items, const view& list) {
  return {{{items, list.size}, items * list.size, list.device}, list.type, list.memory, {0, 1}, list.offset};
}

/// What a routine sees of a GPU.
class shader_runner {
 public:
  virtual const shader_features& features() = 0;
  /// As `backend::run`.
  virtual bool run(const launch& work) = 0;
  /// Returns false, having done nothing, if the device lacks a type that the shader needs.
  virtual bool dispatch(const shader_job& job) = 0;

 protected:
  ~shader_runner() = default;
};

}  // namespace vkx::detail
