// The device handle, and the interface that a back end implements.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <utility>

#include "vkx/core/array_ref.hpp"
#include "vkx/core/config.hpp"

namespace vkx {

struct device_stats {
  std::int64_t kernels_compiled = 0;  ///< Shaders that shaderc compiled in this process.
  std::int64_t dispatches = 0;        ///< Compute dispatches; on the CPU, passes over the data.
  std::int64_t cpu_fallbacks = 0;     ///< Kernels that the CPU ran because the device lacks a type.
  std::int64_t bytes_in_use = 0;      ///< Held by live tensors.
};

namespace detail {

struct launch;
class adopted_device;
class storage;

/// What a device does. Any thread may call any member.
class backend {
 public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  virtual std::string name() const = 0;
  virtual bool is_cpu() const { return false; }

  virtual std::shared_ptr<storage> allocate(std::size_t bytes) = 0;
  /// Fills storage that no kernel has used yet, or a part of it.
  virtual void upload(storage& to, std::size_t offset, array_ref<const std::byte> bytes) = 0;
  /// Fills all of it with one word again and again. Returns false if the device has no command for that.
  virtual bool fill(storage& /*to*/, std::uint32_t /*word*/) { return false; }
  virtual void download(storage& from, std::size_t offset, array_ref<std::byte> bytes) = 0;
  /// Returns false, having done nothing, if the device lacks a type that the kernel needs.
  virtual bool run(const launch& work) = 0;
  /// Runs a `launch_list` in one pass over memory, or returns false, having done nothing.
  virtual bool run_together(array_ref<const launch* const> /*steps*/) { return false; }
  virtual void synchronize() {}
  /// How far apart the elements of one operand may lie in one pass, in bytes.
  virtual std::int64_t binding_bytes() const { return INT64_MAX; }
  /// Why a run may return false, in Vulkan's words.
  virtual std::string missing_features() const { return {}; }
  /// Its driver, and what it can do, for a bug report.
  virtual std::string details() { return {}; }
  /// Null unless the device is an application's.
  virtual adopted_device* as_adopted() { return nullptr; }

  std::atomic<std::int64_t> kernels_compiled{0};
  std::atomic<std::int64_t> dispatches{0};
  std::atomic<std::int64_t> cpu_fallbacks{0};
  std::atomic<std::int64_t> bytes_in_use{0};
};

}  // namespace detail

class device {
 public:
  explicit device(std::shared_ptr<detail::backend> backend) : backend_(std::move(backend)) {}
  device(const device&) = default;
  device(device&&) noexcept = default;
  device& operator=(const device&) = default;
  device& operator=(device&&) noexcept = default;
  VKX_OUTLINE ~device() = default;  // too much code for every place that names a device

  std::string name() const { return backend_->name(); }
  bool is_cpu() const { return backend_->is_cpu(); }
  /// Waits for all the work given to this device so far.
  void synchronize() const { backend_->synchronize(); }
  device_stats stats() const {
    return {backend_->kernels_compiled, backend_->dispatches, backend_->cpu_fallbacks,
            backend_->bytes_in_use};
  }

  friend bool operator==(const device&, const device&) = default;
  friend std::ostream& operator<<(std::ostream& out, const device& d) { return out << d.name(); }
  friend detail::backend& backend_of(const device& d) { return *d.backend_; }

 private:
  std::shared_ptr<detail::backend> backend_;
};

namespace detail {

/// A block of memory on a device. A view keeps its device alive for longer than its storage.
class storage {
 public:
  /// Memory that vkx allocated, which counts in `bytes_in_use`.
  storage(backend& owner, std::size_t bytes) : owner_(&owner), bytes_(static_cast<std::int64_t>(bytes)) {
    owner_->bytes_in_use += bytes_;
  }
  /// Memory that the caller lent.
  storage(std::byte* borrowed, bool is_read_only) : host(borrowed), read_only(is_read_only) {}
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  virtual ~storage() {
    if (owner_ != nullptr) owner_->bytes_in_use -= bytes_;
  }

  /// 0 if it is lent.
  std::int64_t bytes() const { return bytes_; }

  std::byte* host = nullptr;  ///< Null except on the CPU.
  bool read_only = false;
  /// Whether a shader may read to the end of a group of four elements.
  /// An application's buffer may end sooner.
  bool is_padded = true;

 private:
  backend* owner_ = nullptr;
  std::int64_t bytes_ = 0;
};

}  // namespace detail
}  // namespace vkx
