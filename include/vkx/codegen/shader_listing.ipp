// A device with no memory that writes down each shader instead of running it.
#pragma once

#include <limits>
#include <memory>
#include <string>

#include "vkx/codegen/fold_passes.hpp"
#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/codegen/shader_listing.hpp"

namespace vkx::detail {

// Were the class visible to other files, g++ would take its members for possible targets of every call to a
// back end, and start to compile the shader printer in programs that print none.
namespace {

class shader_listing final : public backend {
 public:
  explicit shader_listing(std::string& listed) : source_(listed) {}

  std::string name() const override { return "shader listing"; }
  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    return std::make_shared<storage>(*this, bytes);
  }
  void upload(storage& /*to*/, array_ref<const std::byte> /*bytes*/) override {}
  void download(storage& /*from*/, std::size_t /*offset*/, array_ref<std::byte> /*bytes*/) override {}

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
    if (source_.find(shader.text) == std::string::npos)
      append_all(source_, {source_.empty() ? "" : "\n", shader.text});
  }

  std::string& source_;
};

}  // namespace

VKX_DEFINITION std::unique_ptr<backend> shader_listing_into(std::string& source) {
  return std::make_unique<shader_listing>(source);
}

}  // namespace vkx::detail
