// A compiled shader, and the pipelines specialised from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "vkx/vulkan/compiler.hpp"
#include "vkx/vulkan/descriptors.hpp"
#include "vkx/vulkan/disk_cache.hpp"

#ifdef __linux__
extern "C" [[gnu::weak]] void __lsan_disable();  // both are null without LeakSanitizer
extern "C" [[gnu::weak]] void __lsan_enable();
#endif

namespace vkx::detail::vulkan {

/// Pipelines mostly live until the process ends. Mesa holds a part of each by a pointer past that part's end,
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
  VKX_COLD shader(const context& gpu, disk_cache& disk, std::string own_name, const spirv& code,
                  const descriptor_layout& own_layout)
      : name(std::move(own_name)),
        layout(own_layout),
        gpu_(gpu),
        disk_(disk),
        pipeline_key_(
            join({"pipeline ", gpu.can.driver_identity, fingerprint(bytes_of(code.data(), code.size()))})) {
    vk::ShaderModuleCreateInfo info;
    info.codeSize = 4 * code.size();
    info.pCode = code.data();
    module_ = {gpu, name.c_str(), "vkCreateShaderModule",
               [&](auto* made) { return gpu.device.createShaderModule(&info, nullptr, made, gpu.calls); }};
  }

  const std::string name;
  const descriptor_layout& layout;

  /// `constants[i]` is the value of specialization constant `i`. Null until that pipeline has been added.
  vk::Pipeline pipeline(const small_vector<std::uint32_t>& constants) const {
    const std::string_view wanted = bytes_of(constants.data(), constants.size());
    for (const variant& each : variants_) {  // each took a compilation, so there are few
      if (each.constants == wanted) return *each.pipeline;
    }
    return {};
  }

  /// The device's lock is not held on entry, and is taken once the driver has compiled.
  VKX_COLD void add_pipeline(const small_vector<std::uint32_t>& constants, std::mutex& device_guard) {
    if (pipeline(constants)) return;
    variant made{std::string(bytes_of(constants.data(), constants.size())), specialise(constants)};
    const std::lock_guard lock(device_guard);
    variants_.push_back(std::move(made));
  }

 private:
  struct variant {
    std::string constants;
    owned<vk::Pipeline> pipeline;
  };

  /// Each pipeline has a driver's cache of its own, so processes have nothing to merge, or to save at exit.
  VKX_COLD owned<vk::Pipeline> specialise(const small_vector<std::uint32_t>& constants) const {
    const std::string key = join({pipeline_key_, bytes_of(constants.data(), constants.size())});
    const std::optional<std::string> saved = disk_.find(key);
    vk::PipelineCacheCreateInfo info;
    if (saved) {
      info.initialDataSize = saved->size();
      info.pInitialData = saved->data();
    }
    const owned<vk::PipelineCache> cache(gpu_, name.c_str(), "vkCreatePipelineCache", [&](auto* made) {
      return gpu_.device.createPipelineCache(&info, nullptr, made, gpu_.calls);
    });
    owned<vk::Pipeline> made = create_pipeline(constants, *cache);
    if (!saved) save(key, *cache);
    return made;
  }

  VKX_COLD owned<vk::Pipeline> create_pipeline(const small_vector<std::uint32_t>& constants,
                                               vk::PipelineCache cache) const {
    small_vector<vk::SpecializationMapEntry> entries(constants.size());
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      entries[i].constantID = i;
      entries[i].offset = 4 * i;
      entries[i].size = 4;
    }
    vk::SpecializationInfo values;
    values.mapEntryCount = count_of(entries);
    values.pMapEntries = entries.data();
    values.dataSize = 4 * constants.size();
    values.pData = constants.data();
    vk::ComputePipelineCreateInfo info;
    info.layout = layout.pipeline_layout();
    info.stage.stage = descriptor_layout::compute;
    info.stage.module = *module_;
    info.stage.pName = "main";
    info.stage.pSpecializationInfo = &values;
    return {gpu_, name.c_str(), "vkCreateComputePipelines", [&](auto* made) {
              return keeping_for_good([&] {
                return gpu_.device.createComputePipelines(cache, 1, &info, nullptr, made, gpu_.calls);
              });
            }};
  }

  VKX_COLD void save(const std::string& key, vk::PipelineCache cache) const {
    std::size_t bytes = 0;
    const auto fetch = [&](void* to) {
      return gpu_.device.getPipelineCacheData(cache, &bytes, to, gpu_.calls) == vk::Result::eSuccess;
    };
    if (!fetch(nullptr)) return;
    std::string data(bytes, '\0');
    if (fetch(data.data())) disk_.store(key, {data.data(), bytes});
  }

  const context& gpu_;
  disk_cache& disk_;
  std::string pipeline_key_;
  owned<vk::ShaderModule> module_;
  small_vector<variant> variants_;
};

}  // namespace vkx::detail::vulkan
