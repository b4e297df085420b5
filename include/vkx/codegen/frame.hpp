// A `main` that is written by hand, round a generated kernel. It computes one of the kernel's inputs in
// registers, and so gets that kernel fused in, with its operands, scalars and limits.
//
// The frame's GLSL calls `finish(row, quad, values)` for each quad of the kernel's walk. It reads its own
// sources, which are the first inputs, with `load_oneK`.
#pragma once

#include <array>
#include <optional>

#include "vkx/core/launch.hpp"
#include "vkx/core/shader_job.hpp"

namespace vkx::detail {

class dispatch_plan;
class shader_plan;
struct pass;

struct shader_frame {
  const char* name;
  const view* value;  ///< The input that it computes. This has no storage.
  array_ref<const view* const> sources;
  std::array<const void*, 3> subjects;  ///< With `print`, these identify its GLSL.

  shader_source (*print)(const shader_frame&, const shader_plan&);
  /// Nothing if it cannot run on a GPU.
  std::optional<pass> (*whole_pass)(const shader_frame&, const shader_plan&);
  /// Adds its constants, and sets the workgroups, for a piece of that pass.
  void (*prepare)(const shader_frame&, const shader_features&, const pass&, dispatch_plan&);
};

}  // namespace vkx::detail
