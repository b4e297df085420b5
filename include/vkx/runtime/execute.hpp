// The ways to run a launch.
#pragma once

#include <memory>

#include "vkx/core/launch.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

class kept_launch;
using kept_launches = small_vector<std::shared_ptr<const kept_launch>>;

/// A way to run several launches at once. These are pointers so that only programs that reduce compile them.
struct fusion {
  bool (*admits)(const kept_launches& earlier, const launch& next);
  void (*run)(backend& executor, const kept_launches& earlier, const launch* last);  ///< `last` may be null.
};

/// For a launch whose outputs are new.
void execute_disjoint(backend& executor, const launch& work);

/// The operand of a launch that has no outputs yet, in new dense storage.
view evaluate_launch(backend& executor, launch work, dtype type);

/// For a launch whose outputs may overlap its inputs: every input is read as it was before.
void execute(backend& executor, const launch& work);

/// Refuses destinations that cannot take a value of each of `sources`, which are null for scalars.
void check_assignment(array_ref<const view* const> targets, array_ref<const domain* const> sources);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/runtime/execute.ipp")
