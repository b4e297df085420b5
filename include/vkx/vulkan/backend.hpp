// A Vulkan device as a vkx device.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "vkx/codegen/fold_passes.hpp"
#include "vkx/vulkan/dispatch.hpp"

namespace vkx::detail::vulkan {

/// Lives until the process ends, like its instance.
class gpu_backend final : public backend {
 public:
  gpu_backend(const instance& owner, vk::PhysicalDevice physical, const vulkan_settings& settings)
      : gpu_(owner, physical, settings),
        queue_(gpu_),
        memory_(gpu_, queue_),
        shaders_(gpu_, kernels_compiled),
        recorder_(gpu_, queue_, memory_) {}

  std::string name() const override { return gpu_.name; }

  std::string missing_features() const override {
    if (gpu_.can.has_float64) return gpu_.can.has_int64 ? "" : "shaderInt64";
    return gpu_.can.has_int64 ? "shaderFloat64" : "shaderFloat64 and shaderInt64";
  }

  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    const auto lock = enter();
    return std::make_shared<device_storage>(*this, memory_, bytes);
  }

  void upload(storage& to, std::span<const std::byte> bytes) override {
    const auto lock = enter();
    memory_.upload(lease_of(to), bytes);
  }

  void download(storage& from, std::size_t offset, std::span<std::byte> bytes) override {
    const auto lock = enter();
    memory_.download(lease_of(from), offset, bytes);
  }

  void synchronize() override {
    const auto lock = enter();
    queue_.wait_for_all();
  }

  bool run(const launch& work) override {
    if (is_plain_copy(work)) {
      copy_bytes(*work.outputs[0], *work.inputs[0]);
      return true;
    }
    shader_plan plan(work);  // runs the user's lambdas, so it comes before the lock
    const argument_layout layout = plan.layout();
    if (std::ssize(plan.outputs) >= gpu_.can.max_buffers &&
        layout.operands - layout.position_operands > gpu_.can.max_buffers) {
      return run_output_groups(work);
    }
    if (work.fold != nullptr)
      return run_fold(*this, plan, [&](const pass& each) { return run_pass(plan, each); });
    return run_pass(plan, {plan_walk(work.space.extents, plan.outputs, plan.inputs)});
  }

  bool run_shader(const shader_job& job) override {
    const auto lock = enter();
    shader* const code = shaders_.find(job);
    if (code == nullptr) return false;
    recorder_.record(*code, job);
    ++dispatches;
    return true;
  }

  std::int64_t max_binding_bytes() const override { return recorder_.limits.max_binding_bytes; }

 private:
  /// A driver's threads crash if the process unloads it under them. Thread-local destructors run before
  /// all static ones, which makes this the one safe moment to let submitted work finish.
  struct exit_guard {
    std::set<gpu_backend*> used;

    ~exit_guard() {
      has_thread_ended = true;
      for (gpu_backend* each : used) {
        const std::lock_guard lock(each->guard_);
        try {
          each->queue_.wait_for_submitted();
        } catch (const error&) {  // a lost device has nothing running
        }
      }
    }
  };
  static inline thread_local bool has_thread_ended = false;

  std::unique_lock<std::mutex> enter() {
    if (!has_thread_ended) {
      static thread_local exit_guard at_exit;
      at_exit.used.insert(this);
    }
    return std::unique_lock(guard_);
  }

  static bool is_plain_copy(const launch& work) {
    return work.code == nullptr && work.fold == nullptr && work.inputs[0]->memory &&
           work.inputs[0]->size == work.space.size && work.inputs[0]->is_dense() &&
           work.outputs[0]->is_dense();
  }

  void copy_bytes(const view& to, const view& from) {
    const auto start = [](const view& v) { return static_cast<std::uint64_t>(v.offset * v.element_bytes()); };
    const auto lock = enter();
    memory_.copy(lease_of(*to.memory), start(to), lease_of(*from.memory), start(from), to.bytes());
  }

  bool run_pass(shader_plan& plan, const pass& whole) {
    const auto lock = enter();
    shader* const code = shaders_.find(plan);
    if (code == nullptr) return false;
    for_each_piece(whole, recorder_.limits, [&](const pass& piece) {
      recorder_.record(*code, plan, piece);
      ++dispatches;
    });
    return true;
  }

  /// For more outputs than can be bound: a few at a time, into temporaries, as the inputs must not change
  /// yet.
  bool run_output_groups(const launch& work) {
    const std::size_t count = work.outputs.size();
    const auto group = static_cast<std::size_t>(gpu_.can.max_buffers - 1);
    std::vector<view> discarded;
    std::vector<view> results;
    for (const view* output : work.outputs) {
      discarded.push_back(discarded_output(*output, output->type));
      results.push_back(output->memory ? allocate_view(*this, *output, output->type) : discarded.back());
    }
    for (std::size_t first = 0; first < count; first += group) {
      std::vector<const view*> outputs(count);
      for (std::size_t i = 0; i < count; ++i)
        outputs[i] = i >= first && i < first + group ? &results[i] : &discarded[i];
      launch part = work;
      part.outputs = outputs;
      const bool is_wanted =
          std::any_of(outputs.begin(), outputs.end(), [](const view* v) { return v->memory; });
      if (is_wanted && !run(part)) return false;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (results[i].memory)
        run({work.space, nullptr, work.outputs.subspan(i, 1), std::array<const view*, 1>{&results[i]}});
    }
    return true;
  }

  context gpu_;
  std::mutex guard_;
  command_queue queue_;
  device_memory memory_;
  shader_cache shaders_;
  dispatch_recorder recorder_;
};

}  // namespace vkx::detail::vulkan
