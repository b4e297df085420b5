// Hooks that make any driver look like a less forgiving one,
// and that report whatever such a one would not take.
#pragma once

#include "tests/support/hook.hpp"

namespace test {

/// Device memory that the host cannot map, as on a discrete GPU.
entry_point separate_memory(std::string_view name, entry_point next);

/// On top of that: the host's cached memory is not coherent, so only a flush or an invalidation moves bytes.
entry_point incoherent_memory(std::string_view name, entry_point next);

/// The least that the Vulkan specification allows for each limit, and no optional feature.
entry_point minimum_limits(std::string_view name, entry_point next);

}  // namespace test
