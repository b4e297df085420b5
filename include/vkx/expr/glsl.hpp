// The shaders that an expression would run, as text.
#pragma once

#include <memory>
#include <string>

#include "vkx/codegen/shader_listing.hpp"
#include "vkx/expr/tensor.hpp"

namespace vkx {

/// The source of each shader in turn. It needs no Vulkan driver, and evaluates nothing.
template <expression E>
std::string glsl(const E& source) {
  using node = detail::node_t<const E&>;
  using detail::as_node;
  const node& root = as_node(source);
  std::string shaders;
  const auto listing = detail::shader_listing_into(shaders);
  detail::evaluation context(*listing);
  const detail::bound_nodes<detail::purpose::list_shaders, node> bound(context, root);
  if (!detail::stored_node<node> || shaders.empty()) {
    const detail::view result = allocate_view(*listing, *root.space(), detail::dtype_of<value_type_t<E>>);
    listing->run(bound.over(result, std::array{&result}));
  }
  return shaders;
}

}  // namespace vkx
