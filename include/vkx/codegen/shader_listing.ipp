// A dry run that writes down each shader.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "vkx/codegen/dry_run.hpp"
#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/codegen/job_source.hpp"
#include "vkx/codegen/launch_passes.hpp"
#include "vkx/codegen/shader_listing.hpp"
#include "vkx/core/box.hpp"

namespace vkx::detail {

// Were the class visible to other files, g++ would take its members for possible targets of every call to a
// back end, and start to compile the shader printer in programs that print none.
namespace {

class shader_listing final : public dry_run, private shader_runner {
 public:
  explicit shader_listing(std::string& listed) : source_(listed) {}

  bool run(const launch& work) override {
    if (work.method != nullptr && work.method->on_gpu != nullptr) return work.method->on_gpu(*this, work);
    return run_together(std::array{&work});
  }

  bool run_together(launch_list steps) override {
    return run_in_passes(*this, steps, features(), {std::numeric_limits<int>::max(), max_elements},
                         [&](shader_plan& plan, const pass& /*whole*/, const pass_limits& limits) {
                           add(glsl_text::shader_printer(plan, limits).source());
                           return true;
                         });
  }

 private:
  const shader_features& features() override { return any_device_; }

  bool dispatch(const shader_job& job) override {
    std::string key;
    write_key(job, key);
    if (std::find(printed_.begin(), printed_.end(), key) != printed_.end()) return true;
    printed_.push_back(key);
    add(job.print(job, features()));
    return true;
  }

  void add(const shader_source& shader) {
    if (source_.find(shader.text) == std::string::npos)
      append_all(source_, {source_.empty() ? "" : "\n", shader.text});
  }

  std::string& source_;
  shader_features any_device_;
  small_vector<std::string> printed_;  // an iteration may dispatch one shader thousands of times
};

}  // namespace

VKX_DEFINITION box<backend> shader_listing_into(std::string& source) {
  return box<backend>(new shader_listing(source));
}

}  // namespace vkx::detail
