// Compiled shaders, and the pipelines specialised from each.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/vulkan/compiler.hpp"
#include "vkx/vulkan/descriptors.hpp"

#ifdef __linux__
extern "C" [[gnu::weak]] void __lsan_disable();  // both are null without LeakSanitizer
extern "C" [[gnu::weak]] void __lsan_enable();
#endif

namespace vkx::detail::vulkan {

/// Pipelines live until the process ends. Mesa holds a part of each by a pointer past that part's end,
/// which LeakSanitizer would report in every program.
inline vk::Result keeping_for_good(const auto& create) {
#ifdef __linux__
  if (__lsan_disable != nullptr) {
    __lsan_disable();
    const vk::Result result = create();
    __lsan_enable();
    return result;
  }
#endif
  return create();
}

class shader {
 public:
  shader(const context& gpu, const spirv& code, descriptor_layout& own_layout)
      : layout(own_layout), gpu_(gpu) {
    const auto info = vk::ShaderModuleCreateInfo().setCodeSize(4 * code.size()).setPCode(code.data());
    check(gpu.device.createShaderModule(&info, nullptr, &module_, gpu.calls), "vkCreateShaderModule");
  }

  descriptor_layout& layout;

  /// `constants[i]` is the value of specialization constant `i`.
  vk::Pipeline pipeline(const std::vector<std::uint32_t>& constants) {
    if (const auto known = pipelines_.find(constants); known != pipelines_.end()) return known->second;
    std::vector<vk::SpecializationMapEntry> entries(constants.size());
    for (std::uint32_t i = 0; i < entries.size(); ++i)
      entries[i].setConstantID(i).setOffset(4 * i).setSize(4);
    const auto values = vk::SpecializationInfo()
                            .setMapEntryCount(static_cast<std::uint32_t>(entries.size()))
                            .setPMapEntries(entries.data())
                            .setDataSize(4 * constants.size())
                            .setPData(constants.data());
    auto info = vk::ComputePipelineCreateInfo().setLayout(layout.pipeline_layout);
    info.stage.setStage(descriptor_layout::compute)
        .setModule(module_)
        .setPName("main")
        .setPSpecializationInfo(&values);
    vk::Pipeline made;
    const auto create = [&] {
      return gpu_.device.createComputePipelines({}, 1, &info, nullptr, &made, gpu_.calls);
    };
    check(keeping_for_good(create), "vkCreateComputePipelines");
    return pipelines_[constants] = made;
  }

 private:
  const context& gpu_;
  vk::ShaderModule module_;
  std::map<std::vector<std::uint32_t>, vk::Pipeline> pipelines_;
};

/// The caller holds the device's lock.
class shader_cache {
 public:
  shader_cache(const context& gpu, std::atomic<std::int64_t>& compilations)
      : gpu_(gpu), compilations_(compilations) {}

  /// Null if the device lacks a type that the shader needs.
  shader* find(shader_plan& plan) {
    std::string key = plan.key();
    if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
    const argument_layout arguments = plan.layout();
    const int buffers = std::min(arguments.operands - arguments.position_operands, gpu_.can.max_buffers);
    return by_key_[std::move(key)] = compile(glsl_text::shader_printer(plan, gpu_.can.max_buffers).source(),
                                             static_cast<std::uint32_t>(buffers));
  }

  shader* find(const shader_job& job) {
    std::string key = std::string(bytes_of(&job.print, 1)) += bytes_of(&job.subject, 1);
    if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
    return by_key_[std::move(key)] =
               compile(job.print(job.subject), static_cast<std::uint32_t>(job.buffers.size()));
  }

 private:
  shader* compile(shader_source source, std::uint32_t buffers) {
    const capabilities& can = gpu_.can;
    if ((source.uses_float64 && !can.has_float64) || (source.uses_int64 && !can.has_int64)) return nullptr;
    if (const auto known = by_source_.find(source.text); known != by_source_.end()) return &known->second;

    spirv code = compile_glsl(source.text);
    ++compilations_;
    request_float_controls(code, can.float32, source.uses_float64 ? can.float64 : float_controls{});
    descriptor_layout& layout = layouts_.try_emplace(buffers, gpu_, buffers).first->second;
    return &by_source_.try_emplace(std::move(source.text), gpu_, code, layout).first->second;
  }

  const context& gpu_;
  std::atomic<std::int64_t>& compilations_;
  std::unordered_map<std::string, shader*> by_key_;
  std::unordered_map<std::string, shader> by_source_;
  std::map<std::uint32_t, descriptor_layout> layouts_;
};

}  // namespace vkx::detail::vulkan
