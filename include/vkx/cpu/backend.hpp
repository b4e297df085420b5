// The CPU as a device.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#include "vkx/core/device.hpp"
#include "vkx/cpu/elementwise.hpp"
#include "vkx/cpu/host_memory.hpp"
#include "vkx/cpu/profiled.hpp"

namespace vkx::detail {

class host_storage final : public storage {
 public:
  host_storage(backend& owner, std::size_t bytes)
      : storage(owner, bytes), wanted_(bytes), block_(host_memory().take(bytes, padding())) {
    host = bytes < large ? aligned_up(block_, cache_line) : aligned_up(block_, page_bytes) + next_stagger();
  }
  ~host_storage() override { host_memory().give_back(block_, wanted_, padding()); }

 private:
  static constexpr std::size_t large = std::size_t{1} << 20;

  /// Large tensors start at different places in their pages. Two outputs in step ran up to five times slower.
  static std::size_t next_stagger() {
    static std::atomic<std::size_t> made = 0;
    return made++ * 27 * cache_line % page_bytes;
  }

  std::size_t padding() const { return wanted_ < large ? cache_line : 2 * page_bytes; }

  std::size_t wanted_;
  void* block_;
};

class cpu_backend final : public backend {
 public:
  std::string name() const override { return "cpu"; }
  bool is_cpu() const override { return true; }

  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    return std::make_shared<host_storage>(*this, bytes);
  }

  void upload(storage& to, std::size_t offset, array_ref<const std::byte> bytes) override {
    std::memcpy(to.host + offset, bytes.data(), bytes.size());
  }

  void download(storage& from, std::size_t offset, array_ref<std::byte> bytes) override {
    std::memmove(bytes.data(), from.host + offset, bytes.size());
  }

  bool run(const launch& work) override {
    const profiled timed(std::array{&work});
    work.method == nullptr ? run_elementwise(work) : work.method->on_cpu(work);
    ++dispatches;
    return true;
  }
};

}  // namespace vkx::detail
