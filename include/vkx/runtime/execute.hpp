// Running a launch safely: whatever overlaps, and whatever types the device lacks.
#pragma once

#include "vkx/core/launch.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// For a launch whose outputs are new.
void execute_disjoint(backend& executor, const launch& work);

/// The operand of a launch that has no outputs yet, in new dense storage.
view evaluate_launch(backend& executor, launch work, dtype type);

/// A dense copy of any input of a launch.
view evaluate_view(backend& executor, const view& source);

/// The same values where strides alone reach them. Repeats stay repeats.
view without_gathers(backend& executor, const view& source);

/// For a launch whose outputs may overlap its inputs: every input is read as it was before.
void execute(backend& executor, const launch& work);

/// Refuses destinations that cannot take a value of each of `sources`, which are null for scalars.
void check_assignment(array_ref<const view* const> targets, array_ref<const domain* const> sources);

/// That check, and then `execute`.
void execute_assignment(const launch& work, array_ref<const domain* const> sources);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/runtime/execute.ipp")
