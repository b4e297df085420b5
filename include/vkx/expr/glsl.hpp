// What an expression would run, as text. Neither function needs a Vulkan driver, and neither evaluates
// anything.
#pragma once

#include <string>
#include <vector>

#include "vkx/codegen/shader_listing.hpp"
#include "vkx/expr/lazy.hpp"
#include "vkx/graph/explain.hpp"

namespace vkx {

/// The source of each shader in turn.
template <expression E, class = detail::instruction_set>
std::string glsl(const E& source) {
  std::string shaders;
  detail::compute(detail::value_list{detail::forget(detail::stopped(as_chain(source)))},
                  detail::shader_listing_into(shaders).get());
  return shaders;
}

/// For people: each kernel, the ops that are fused into it, and the size of what it writes.
template <expression E, class = detail::instruction_set>
std::string explain(const E& source) {
  return detail::explain_values(detail::value_list{detail::forget(detail::stopped(as_chain(source)))});
}

template <element T>
std::string explain(const std::vector<lazy<T>>& sources) {
  detail::value_list values;
  for (const lazy<T>& each : sources) values.push_back(value_of(each));
  return detail::explain_values(values);
}

}  // namespace vkx
