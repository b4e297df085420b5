// The layouts and descriptor sets for shaders with a given number of buffers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/vulkan/context.hpp"

namespace vkx::detail::vulkan {

/// A host that is this many batches ahead waits, which bounds queued work.
inline constexpr std::size_t batches_in_flight = 4;
/// Enough that the many short dispatches of a factorisation take few submissions.
inline constexpr std::size_t batch_commands = 256;

class descriptor_layout {
 public:
  static constexpr auto compute = vk::ShaderStageFlagBits::eCompute;

  VKX_COLD descriptor_layout(const context& gpu, std::uint32_t buffers) : gpu_(gpu), buffers_(buffers) {
    create_set_layout();
    create_pipeline_layout();
    allocate_sets();
  }

  vk::PipelineLayout pipeline_layout() const { return *pipeline_layout_; }

  /// The set for the `nth` dispatch of a batch. Each batch in flight has sets of its own, so none is
  /// rewritten while it is in use, and none is ever allocated again.
  vk::DescriptorSet describe(std::uint64_t batch, std::size_t nth,
                             const vk::DescriptorBufferInfo* ranges) const {
    const vk::DescriptorSet set = sets_[batch % batches_in_flight * batch_commands + nth];
    std::array<vk::WriteDescriptorSet, 2> writes;
    for (std::uint32_t i = 0; i < writes.size(); ++i) {
      writes[i].dstSet = set;
      writes[i].dstBinding = i;
      writes[i].descriptorType = type_at(i);
      writes[i].descriptorCount = i == 0 ? 1 : buffers_;  // it runs on through all the storage bindings
      writes[i].pBufferInfo = &ranges[i];
    }
    gpu_.device.updateDescriptorSets(count_of(writes), writes.data(), 0, nullptr, gpu_.calls);
    return set;
  }

 private:
  static constexpr std::uint32_t set_count = batches_in_flight * batch_commands;

  static vk::DescriptorType type_at(std::uint32_t binding) {
    return binding < glsl_text::first_storage_binding ? vk::DescriptorType::eUniformBuffer
                                                      : vk::DescriptorType::eStorageBuffer;
  }

  VKX_COLD void create_set_layout() {
    small_vector<vk::DescriptorSetLayoutBinding> bindings(glsl_text::first_storage_binding + buffers_);
    for (std::uint32_t i = 0; i < bindings.size(); ++i) {
      bindings[i].binding = i;
      bindings[i].descriptorType = type_at(i);
      bindings[i].descriptorCount = 1;
      bindings[i].stageFlags = compute;
    }
    vk::DescriptorSetLayoutCreateInfo info;
    info.bindingCount = count_of(bindings);
    info.pBindings = bindings.data();
    set_layout_ = {gpu_, "vkx operands", "vkCreateDescriptorSetLayout", [&](auto* made) {
                     return gpu_.device.createDescriptorSetLayout(&info, nullptr, made, gpu_.calls);
                   }};
  }

  VKX_COLD void create_pipeline_layout() {
    vk::PushConstantRange pushed;
    pushed.stageFlags = compute;
    pushed.size = 4 * pushed_words;
    vk::PipelineLayoutCreateInfo info;
    info.setLayoutCount = 1;
    info.pSetLayouts = &*set_layout_;
    info.pushConstantRangeCount = 1;
    info.pPushConstantRanges = &pushed;
    pipeline_layout_ = {gpu_, "vkx arguments", "vkCreatePipelineLayout", [&](auto* made) {
                          return gpu_.device.createPipelineLayout(&info, nullptr, made, gpu_.calls);
                        }};
  }

  VKX_COLD void allocate_sets() {
    std::array<vk::DescriptorPoolSize, 2> sizes;
    for (std::uint32_t i = 0; i < sizes.size(); ++i) {
      sizes[i].type = type_at(i);
      sizes[i].descriptorCount = i == 0 ? set_count : set_count * buffers_;
    }
    vk::DescriptorPoolCreateInfo pool;
    pool.maxSets = set_count;
    pool.poolSizeCount = count_of(sizes);
    pool.pPoolSizes = sizes.data();
    pool_ = {gpu_, "vkx descriptors", "vkCreateDescriptorPool",
             [&](auto* made) { return gpu_.device.createDescriptorPool(&pool, nullptr, made, gpu_.calls); }};

    std::array<vk::DescriptorSetLayout, set_count> layouts;
    layouts.fill(*set_layout_);
    vk::DescriptorSetAllocateInfo info;
    info.descriptorPool = *pool_;
    info.descriptorSetCount = set_count;
    info.pSetLayouts = layouts.data();
    check(gpu_.device.allocateDescriptorSets(&info, sets_.data(), gpu_.calls), "vkAllocateDescriptorSets");
  }

  const context& gpu_;
  std::uint32_t buffers_;
  owned<vk::DescriptorSetLayout> set_layout_;
  owned<vk::PipelineLayout> pipeline_layout_;
  owned<vk::DescriptorPool> pool_;
  std::array<vk::DescriptorSet, set_count> sets_;
};

}  // namespace vkx::detail::vulkan
