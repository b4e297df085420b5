// The shaders that an expression would run, as text.
#pragma once

#include <limits>
#include <memory>
#include <string>

#include "vkx/codegen/fold_passes.hpp"
#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/expr/tensor.hpp"

namespace vkx {
namespace detail {

/// A device with no memory that writes down each shader instead of running it.
class shader_listing final : public backend {
 public:
  std::string source;

  std::string name() const override { return "shader listing"; }
  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    return std::make_shared<storage>(*this, bytes);
  }
  void upload(storage& /*to*/, std::span<const std::byte> /*bytes*/) override {}
  void download(storage& /*from*/, std::size_t /*offset*/, std::span<std::byte> /*bytes*/) override {}

  bool run(const launch& work) override {
    shader_plan plan(work);
    add(glsl_text::shader_printer(plan, {std::numeric_limits<int>::max(), max_binding_bytes()}).source());
    return work.fold == nullptr || run_fold(*this, plan, [](const pass& /*unused*/) { return true; });
  }

  bool run_shader(const shader_job& job) override {
    add(job.print(job.subject));
    return true;
  }

 private:
  void add(const shader_source& shader) {
    if (source.find(shader.text) == std::string::npos) source += (source.empty() ? "" : "\n") + shader.text;
  }
};

}  // namespace detail

/// The source of each shader in turn. It needs no Vulkan driver, and evaluates nothing.
template <expression E>
std::string glsl(const E& source) {
  using node = detail::node_t<const E&>;
  using detail::as_node;
  const node& root = as_node(source);
  detail::shader_listing listing;
  detail::evaluation context(listing);
  const detail::bound_nodes<detail::purpose::list_shaders, node> bound(context, root);
  if (!detail::stored_node<node> || listing.source.empty()) {
    const detail::view result = allocate_view(listing, *root.space(), detail::dtype_of<value_type_t<E>>);
    listing.run(bound.over(result, std::array{&result}));
  }
  return listing.source;
}

}  // namespace vkx
