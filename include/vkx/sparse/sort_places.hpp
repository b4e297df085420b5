// Puts places in row-major order.
#pragma once

#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

/// Returns the entry that each place had before. Equal places keep their order.
index_list sort_places(coordinates& places);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/sort_places.ipp")
