// Gathers and scatters by lists of places.
#pragma once

#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

/// Element `targets[i]` of `to`'s storage becomes element `sources[i]` of `from`'s. No target may repeat.
void move_elements(backend& executor, const view& to, const index_list& targets, const view& from,
                   const index_list& sources);

/// The elements of `source`, which broadcasts to the places' shape, as a new vector.
/// An empty one gives zeros.
view gathered(backend& executor, const view& source, const coordinates& places);

/// A dense tensor of zeros, with `values` at distinct places.
view scattered(const char* operation, const view& values, const coordinates& places);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/move_elements.ipp")
