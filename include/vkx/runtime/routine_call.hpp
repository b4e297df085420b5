// Launches a primitive whose two forms are its own members, and whose GPU form needs temporaries.
#pragma once

#include <array>

#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

/// `P` has a `name`, `on_cpu(launch)` and `on_gpu(runner, executor, launch)`.
template <class P>
struct routine_call {
  const P& own;
  backend& executor;

  /// The output is new.
  void run(array_ref<const view* const> inputs, const view& output) const {
    static constexpr routine method{P::name, [](const launch& work) { of(work).own.on_cpu(work); },
                                    [](shader_runner& gpu, const launch& work) {
                                      return of(work).own.on_gpu(gpu, of(work).executor, work);
                                    }};
    execute_disjoint(executor, {.space = output,
                                .outputs = std::array{&output},
                                .inputs = inputs,
                                .method = &method,
                                .parameters = this});
  }

 private:
  static const routine_call& of(const launch& work) {
    return *static_cast<const routine_call*>(work.parameters);
  }
};

}  // namespace vkx::detail
