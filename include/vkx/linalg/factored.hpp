// A batch of factored matrices, and the shapes that go with one.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "vkx/graph/value.hpp"

namespace vkx::detail {

/// The axes before the last two.
inline shape batch_extents(const shape& extents) { return array_ref(extents.data(), extents.size() - 2); }

inline shape followed_by(shape extents, std::initializer_list<std::int64_t> more) {
  for (const std::int64_t extent : more) extents.push_back(extent);
  return extents;
}

/// The dense elements of `whole` under other extents.
inline view regarded_as(const view& whole, const shape& extents) {
  view result = dense_view({extents, whole.size, whole.device}, whole.type, whole.memory);
  result.offset = whole.offset;
  return result;
}

struct factored {
  graph_value mantissas;
  graph_value exponents;
  graph_value factors;  ///< Unless they were asked for, these two may be null.
  graph_value permutation;
  graph_value determinants;  ///< Null unless the factorisation can multiply them out itself.
};

}  // namespace vkx::detail
