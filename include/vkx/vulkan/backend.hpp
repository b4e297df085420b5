// A Vulkan device as a vkx device.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "vkx/codegen/launch_passes.hpp"
#include "vkx/vulkan/host_transfer.hpp"
#include "vkx/vulkan/probe.hpp"

namespace vkx::detail::vulkan {

class gpu_backend : public backend, public exit_guard::worker, private shader_runner {
 public:
  VKX_COLD explicit gpu_backend(context given) : context_(std::move(given)) {
    engine_.emplace(context_, retired_, kernels_compiled);
  }

  std::string name() const override { return context_.can.name; }

  VKX_COLD std::string missing_features() const override {
    if (context_.can.has_float64) return context_.can.has_int64 ? "" : "shaderInt64";
    return context_.can.has_int64 ? "shaderFloat64" : "shaderFloat64 and shaderInt64";
  }

  std::int64_t binding_bytes() const override { return context_.can.passes.max_binding_bytes; }

  VKX_COLD std::string details() override {
    const shader_features& has = features();
    const capabilities& can = context_.can;
    return join({can.driver, ", Vulkan ", VK_API_VERSION_MAJOR(can.api_version), ".",
                 VK_API_VERSION_MINOR(can.api_version), ", workgroups of ", has.max_workgroup,
                 can.has_float64 ? ", double" : "", can.has_int64 ? ", int64" : "",
                 has.converts_float16 ? ", float16" : "", has.stores_16_bits ? ", 16-bit storage" : "",
                 has.stores_8_bits ? ", 8-bit storage" : "", has.shuffles ? ", shuffles" : "",
                 has.fuses_multiply_add ? ", fused multiply-add" : ""});
  }

  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    const std::uint64_t most = context_.can.max_allocation_bytes / binding_alignment * binding_alignment;
    if (bytes > most) {
      fail<out_of_memory>("allocate", bytes, " bytes are more than the ", most, " that '", name(),
                          "' allows in one allocation");
    }
    std::shared_ptr<storage> made;
    gpu().step([&](device_lock& /*lock*/) {
      made = std::make_shared<device_storage>(*this, bytes, gpu().memory.take(memory_role::tensors, bytes));
    });
    return made;
  }

  void upload(storage& to, std::size_t offset, array_ref<const std::byte> bytes) override {
    if (!bytes.empty()) vulkan::upload(gpu(), lease_of(to), offset, bytes);
  }

  bool fill(storage& to, std::uint32_t word) override {
    gpu().step([&](device_lock& /*lock*/) { gpu().memory.fill(lease_of(to), word); });
    return true;
  }

  void download(storage& from, std::size_t offset, array_ref<std::byte> bytes) override {
    vulkan::download wanted(gpu(), lease_of(from), offset, bytes);
    throw_if_bad_index();
    wanted.finish(retired_.shared_until);
  }

  VKX_COLD void synchronize() override { throw_if_bad_index(true); }

  bool run(const launch& work) override {
    if (work.method != nullptr && work.method->on_gpu != nullptr) {
      features();
      return work.method->on_gpu(*this, work);
    }
    if (is_plain_copy(work)) {
      copy_bytes(*work.outputs[0], *work.inputs[0]);
      return true;
    }
    return run_together(std::array{&work});
  }

  bool run_together(launch_list steps) override {
    return run_in_passes(*this, steps, features(), context_.can.passes,
                         [&](shader_plan& plan, const pass& whole, const pass_limits& limits) {
                           return dispatch_in_pieces(plan, whole, limits);
                         });
  }

  void wait_for_submitted() noexcept override {
    if (!process_.is_inherited()) engine_->wait_for_submitted();
  }

 protected:
  engine& gpu() {
    refuse_if_inherited(process_);
    if (!engine_)
      fail<device_error>("Vulkan", "the device '", name(), "' has been released, with its tensors");
    return *engine_;
  }

  process_bound process_;
  context context_;
  retired_memory retired_;  // tensors may outlive the engine
  std::optional<engine> engine_;
  std::atomic<bool> is_probed_ = false;

 private:
  static bool is_plain_copy(const launch& work) {
    return work.code == nullptr && work.fold == nullptr && work.inputs[0]->memory &&
           work.inputs[0]->size == work.space.size && work.inputs[0]->is_dense() &&
           work.outputs[0]->is_dense();
  }

  void copy_bytes(const view& to, const view& from) {
    const auto start = [](const view& v) { return static_cast<std::uint64_t>(v.offset * v.element_bytes()); };
    gpu().step([&](device_lock& /*lock*/) {
      gpu().memory.copy(lease_of(*to.memory), start(to), lease_of(*from.memory), start(from), to.bytes());
    });
  }

  const shader_features& features() override {
    if (!is_probed_) probe();
    return context_.can.shaders;
  }

  VKX_COLD bool dispatch(const shader_job& job) override {
    return dispatch_in_pieces(job, job_pass{&job, 0, job.items}, context_.can.passes);
  }

  /// `subject` is a `shader_plan` or a `shader_job`.
  template <class Pass>
  bool dispatch_in_pieces(auto& subject, const Pass& whole, const pass_limits& limits) {
    bool can_run = true;
    for_each_piece(whole, limits, [&](const Pass& piece) {
      bool is_recorded = false;
      while (can_run && !is_recorded) {
        gpu().step([&](device_lock& lock) {
          shader* const* const code = gpu().shaders.find(subject);
          if (code == nullptr) return gpu().shaders.add(subject, limits, lock);
          can_run = *code != nullptr;
          is_recorded = can_run && record(**code, gpu().recorder.prepare(subject, piece, limits), lock);
        });
      }
    });
    return can_run;
  }

  /// Returns false if it has only made the pipeline.
  bool record(shader& code, const small_vector<std::uint32_t>& constants, device_lock& lock) {
    const vk::Pipeline pipeline = code.pipeline(constants);
    if (!pipeline) {
      gpu().shaders.add_pipeline(code, constants, lock);
      return false;
    }
    gpu().recorder.record(code, pipeline);
    ++dispatches;
    return true;
  }

  /// The report shares its wait with whatever else the caller waits for.
  VKX_COLD void throw_if_bad_index(bool waits_for_all = false) {
    std::optional<lease> written;
    gpu().step([&](device_lock& /*lock*/) {
      std::optional<lease>& current = gpu().recorder.bad_index;
      if (current) written.emplace(std::move(*current));
      current.reset();
    });
    bad_index_report report{};
    if (written) vulkan::download(gpu(), *written, 0, array_ref(&report, 1).bytes()).finish();
    if (waits_for_all) gpu().step([&](device_lock& lock) { gpu().queue.wait_for_all(lock); });
    throw_if_any(report);
  }

  /// Before the first shader, as each one is printed for what this finds.
  VKX_COLD void probe() {
    const std::lock_guard lock(probe_guard_);
    if (is_probed_) return;
    capabilities& can = context_.can;
    const arithmetic_findings found = settings_for_vulkan.assumes_fused
                                          ? arithmetic_findings{}
                                          : probe_arithmetic(*this, *this, can.has_float64);
    can.shaders.fuses_multiply_add = found.fuses_multiply_add;
    can.drops_precise = can.drops_precise && found.rounds_each_step;
    if (!found.keeps_nan) log_line({"'", name(), "' does not pass NaN on through all arithmetic"});
    kernels_compiled = dispatches = 0;  // they count the user's work
    is_probed_ = true;
  }

  std::mutex probe_guard_;
};

}  // namespace vkx::detail::vulkan
