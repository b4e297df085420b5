// One shader on one back end, for code that chooses its passes.
#pragma once

#include "vkx/codegen/limits.hpp"

namespace vkx::detail {

class pass_runner {
 public:
  template <class RunPass>
  pass_runner(backend& owner, shader_plan& plan, const pass_limits& bounds, const RunPass& run_pass)
      : executor(owner),
        shader(plan),
        limits(bounds),
        callback_(&run_pass),
        call_([](const pass_runner& own, const pass& each) {
          return (*static_cast<const RunPass*>(own.callback_))(own.shader, each, own.limits);
        }) {}

  /// Returns false if the device cannot run the shader.
  bool run(const pass& each) const { return call_(*this, each); }

  backend& executor;
  shader_plan& shader;
  const pass_limits& limits;

 private:
  const void* callback_;
  bool (*call_)(const pass_runner&, const pass&);
};

}  // namespace vkx::detail
