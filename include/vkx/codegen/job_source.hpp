// Puts together the source of a `shader_job`: its bindings, functions traced from ops, and its skeleton.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vkx/codegen/glsl_function.hpp"
#include "vkx/core/launch.hpp"
#include "vkx/core/shader_job.hpp"

namespace vkx::detail {

/// Jobs with one key have one shader.
inline void write_key(const shader_job& job, std::string& key) {
  (key = bytes_of(&job.print, 1)) += bytes_of(&job.subject, 1);
  for (const shader_job::operand& each : job.operands)
    (key += each.is_written ? 'w' : 'r') += static_cast<char>(each.items->type);
}

}  // namespace vkx::detail

namespace vkx::detail::glsl_text {

class job_source {
 public:
  job_source(const shader_job& job, const shader_features& device) : job_(job), device_(device) {}

  /// Defines `void name(inputs..., out outputs...)`, each of which is the `words_type` of so many bytes.
  VKX_COLD void add_function(std::string_view name, decltype(kernel::trace) trace,
                             const small_vector<int>& input_bytes, const small_vector<int>& output_bytes) {
    program traced(device_);
    trace(traced, {std::array{0, 1, 2, 3, 4, 5, 6, 7}, {}, nullptr});
    functions_ += function_printer(traced, input_bytes, output_bytes, 0).print(name);
    allow(traced.types());
  }

  /// For a skeleton that has such types of its own.
  void allow(const shader_types& more) { uses_ = uses_ | more; }

  /// In the skeleton, `BINDINGk` starts the declaration of operand `k`, `WORDSk` is the type that holds one
  /// of its elements, and `WRITESk` says whether it is written. So a shader can write only what the host puts
  /// barriers round.
  VKX_COLD shader_source around(std::string_view skeleton) const {
    std::string source = header(uses_, device_);
    source +=
        "int invocation() { return workgroup() * int(gl_WorkGroupSize.x) + int(gl_LocalInvocationID.x); }\n";
    for (std::size_t k = 0; k < job_.operands.size(); ++k) {
      const shader_job::operand& own = job_.operands[k];
      source += fill(R"(#define BINDING$k layout(binding = $binding) ${access}buffer
#define WORDS$k $words
#define WRITES$k $is_written
)",
                     {{"k", k},
                      {"binding", k + 1},
                      {"access", own.is_written ? "" : "readonly "},
                      {"words", words_type(facts(own.items->type).bytes)},
                      {"is_written", own.is_written ? 1 : 0}});
    }
    append_all(source, {functions_, skeleton});
    return {source, uses_};
  }

 private:
  const shader_job& job_;
  const shader_features& device_;
  std::string functions_;
  shader_types uses_;
};

}  // namespace vkx::detail::glsl_text
