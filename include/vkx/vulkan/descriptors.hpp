// The layouts and descriptor sets for shaders with a given number of buffers.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/vulkan/command_queue.hpp"

namespace vkx::detail::vulkan {

class descriptor_layout {
 public:
  descriptor_layout(const context& gpu, std::uint32_t buffers) : gpu_(gpu), buffers_(buffers) {
    std::vector<vk::DescriptorSetLayoutBinding> bindings(glsl_text::first_storage_binding + buffers);
    for (std::uint32_t i = 0; i < bindings.size(); ++i) {
      bindings[i].setBinding(i).setDescriptorType(type_at(i)).setDescriptorCount(1).setStageFlags(compute);
    }
    const auto set_info = vk::DescriptorSetLayoutCreateInfo()
                              .setBindingCount(static_cast<std::uint32_t>(bindings.size()))
                              .setPBindings(bindings.data());
    check(gpu.device.createDescriptorSetLayout(&set_info, nullptr, &set_layout_, gpu.calls),
          "vkCreateDescriptorSetLayout");
    const auto pushed = vk::PushConstantRange().setStageFlags(compute).setSize(4 * pushed_words);
    const auto info = vk::PipelineLayoutCreateInfo()
                          .setSetLayoutCount(1)
                          .setPSetLayouts(&set_layout_)
                          .setPushConstantRangeCount(1)
                          .setPPushConstantRanges(&pushed);
    check(gpu.device.createPipelineLayout(&info, nullptr, &pipeline_layout, gpu.calls),
          "vkCreatePipelineLayout");
    allocate_sets();
  }

  static constexpr auto compute = vk::ShaderStageFlagBits::eCompute;

  vk::PipelineLayout pipeline_layout;

  /// A set for one dispatch of the open batch. Each place in the ring of batches has sets of its own,
  /// so none is rewritten while it is in flight, and none is ever allocated again.
  vk::DescriptorSet describe(std::uint64_t batch, std::span<const vk::DescriptorBufferInfo> ranges) {
    if (batch != batch_) taken_ = 0;
    batch_ = batch;
    const vk::DescriptorSet set =
        sets_[batch % command_queue::ring_size * command_queue::batch_commands + taken_++];
    std::array<vk::WriteDescriptorSet, 2> writes;
    for (std::uint32_t i = 0; i < writes.size();
         ++i) {  // the second one runs on through all the storage bindings
      writes[i].setDstSet(set).setDstBinding(i).setDescriptorType(type_at(i)).setPBufferInfo(&ranges[i]);
      writes[i].setDescriptorCount(i == 0 ? 1 : buffers_);
    }
    gpu_.device.updateDescriptorSets(2, writes.data(), 0, nullptr, gpu_.calls);
    return set;
  }

 private:
  static constexpr std::uint32_t set_count = command_queue::ring_size * command_queue::batch_commands;

  static vk::DescriptorType type_at(std::uint32_t binding) {
    return binding < glsl_text::first_storage_binding ? vk::DescriptorType::eUniformBuffer
                                                      : vk::DescriptorType::eStorageBuffer;
  }

  void allocate_sets() {
    const std::array sizes{
        vk::DescriptorPoolSize().setType(type_at(0)).setDescriptorCount(set_count),
        vk::DescriptorPoolSize().setType(type_at(1)).setDescriptorCount(set_count * buffers_)};
    const auto pool_info =
        vk::DescriptorPoolCreateInfo().setMaxSets(set_count).setPoolSizeCount(2).setPPoolSizes(sizes.data());
    check(gpu_.device.createDescriptorPool(&pool_info, nullptr, &pool_, gpu_.calls),
          "vkCreateDescriptorPool");
    const std::vector layouts(set_count, set_layout_);
    const auto info = vk::DescriptorSetAllocateInfo()
                          .setDescriptorPool(pool_)
                          .setDescriptorSetCount(set_count)
                          .setPSetLayouts(layouts.data());
    check(gpu_.device.allocateDescriptorSets(&info, sets_.data(), gpu_.calls), "vkAllocateDescriptorSets");
  }

  const context& gpu_;
  std::uint32_t buffers_;
  vk::DescriptorSetLayout set_layout_;
  vk::DescriptorPool pool_;
  std::array<vk::DescriptorSet, set_count> sets_;
  std::uint64_t batch_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace vkx::detail::vulkan
