// Finds a shader: by a small key, else by its source, else on disk, else by compiling it.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "vkx/codegen/glsl_shader.hpp"
#include "vkx/codegen/job_source.hpp"
#include "vkx/core/box.hpp"
#include "vkx/vulkan/command_queue.hpp"
#include "vkx/vulkan/shader.hpp"

namespace vkx::detail::vulkan {

/// The caller holds the device's lock. Whatever compiles lets go of it meanwhile, so other threads carry on,
/// and the caller has to start again.
class shader_cache {
 public:
  shader_cache(const context& gpu, std::atomic<std::int64_t>& compilations)
      : gpu_(gpu), compilations_(compilations), disk_(cache_folder()) {}

  /// Null if it has not been added. What it points at is null if the device lacks a type that the shader
  /// needs.
  shader* const* find(shader_plan& plan) {
    plan.write_key(key_);
    return find_key();
  }

  shader* const* find(const shader_job& job) {
    write_key(job, key_);
    return find_key();
  }

  // These add what the last `find` missed.

  VKX_COLD void add(shader_plan& plan, const pass_limits& limits, device_lock& lock) {
    const launch& first = *plan.steps[0];
    const char* const kind = first.fold != nullptr ? "reduction" : first.code != nullptr ? "kernel" : "copy";
    const int buffers = limits.bindings(plan) + (plan.has_argument_table() ? 1 : 0);
    const std::string key = key_;
    shader* made = nullptr;
    {
      const compiling turn(lock, compiler_guard_);
      made = from_source(kind, glsl_text::shader_printer(plan, limits).source(),
                         static_cast<std::uint32_t>(buffers));
    }
    by_key_[key] = made;
  }

  VKX_COLD void add(const shader_job& job, const pass_limits& /*limits*/, device_lock& lock) {
    const std::string key = key_;
    shader* made = nullptr;
    {
      const compiling turn(lock, compiler_guard_);
      made = from_source(job.name, job.print(job, gpu_.can.shaders), count_of(job.operands));
    }
    by_key_[key] = made;
  }

  VKX_COLD void add_pipeline(shader& code, const small_vector<std::uint32_t>& wanted, device_lock& lock) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): only the lock guards the original
    const small_vector<std::uint32_t> constants = wanted;
    const compiling turn(lock, compiler_guard_);
    code.add_pipeline(constants, *lock.mutex());
  }

 private:
  /// Swaps the device's lock for the compiler's, so that nothing is compiled twice.
  class compiling {
   public:
    compiling(device_lock& device, std::mutex& compiler) : device_(device), compiler_(compiler) {
      device.unlock();
      compiler.lock();
    }
    compiling(const compiling&) = delete;
    compiling& operator=(const compiling&) = delete;
    ~compiling() {
      compiler_.unlock();
      device_.lock();
    }

   private:
    device_lock& device_;
    std::mutex& compiler_;
  };

  shader* const* find_key() const {
    const auto known = by_key_.find(key_);
    return known != by_key_.end() ? &known->second : nullptr;
  }

  VKX_COLD shader* from_source(const char* kind, const shader_source& source, std::uint32_t buffers) {
    const capabilities& can = gpu_.can;
    if ((source.uses.float64 && !can.has_float64) || (source.uses.int64 && !can.has_int64)) return nullptr;
    if (const auto known = by_source_.find(source.text); known != by_source_.end()) return known->second;

    const std::string name = join({"vkx ", kind, " ", fingerprint(source.text).substr(0, 8)});
    spirv code = spirv_for(name, source.text);
    can.drops_precise ? drop_precise(code) : complete_precise(code);
    request_float_controls(code, can.modes.for_shader(source.uses));
    while (layouts_.size() <= buffers) layouts_.push_back({});
    box<descriptor_layout>& layout = layouts_[buffers];
    if (!layout) layout = box(new descriptor_layout(gpu_, buffers));
    return by_source_[source.text] =
               shaders_.push_back(box(new shader(gpu_, disk_, name, code, *layout))).get();
  }

  /// The key holds the whole source, so another version of vkx shares an entry only if it prints the same.
  VKX_COLD spirv spirv_for(const std::string& name, const std::string& source) {
    const std::string key = join({compiler_options, "\n", source});
    if (const auto saved = disk_.find(key)) {
      spirv code(saved->size() / 4);
      std::memcpy(code.data(), saved->data(), 4 * code.size());
      log_line({"found '", name, "' in the shader cache"});
      return code;
    }
    spirv code = compile_glsl(source);
    ++compilations_;
    log_line({"compiled '", name, "' for '", gpu_.can.name, "'"});
    disk_.store(key, bytes_of(code.data(), code.size()));
    return code;
  }

  const context& gpu_;
  std::atomic<std::int64_t>& compilations_;
  std::mutex compiler_guard_;  // for the next four
  disk_cache disk_;
  small_vector<box<descriptor_layout>> layouts_;  // by their number of buffers
  small_vector<box<shader>> shaders_;
  std::map<std::string, shader*> by_source_;
  std::map<std::string, shader*> by_key_;
  std::string key_;  // a member, so that a warm call allocates nothing
};

}  // namespace vkx::detail::vulkan
