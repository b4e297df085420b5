// The CPU as a device.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#include "vkx/core/device.hpp"
#include "vkx/cpu/elementwise.hpp"
#include "vkx/cpu/host_memory.hpp"
#include "vkx/cpu/reduction.hpp"

namespace vkx::detail {

class host_storage final : public storage {
 public:
  host_storage(backend& owner, std::size_t bytes)
      : storage(owner, bytes), block_bytes_(bytes + cache_line), block_(host_memory().take(block_bytes_)) {
    host = aligned_up(block_, cache_line);
  }
  ~host_storage() override { host_memory().give_back(block_, block_bytes_); }

 private:
  std::size_t block_bytes_;
  void* block_;
};

class cpu_backend final : public backend {
 public:
  std::string name() const override { return "cpu"; }
  bool is_cpu() const override { return true; }

  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    return std::make_shared<host_storage>(*this, bytes);
  }

  void upload(storage& to, std::span<const std::byte> bytes) override {
    std::memcpy(to.host, bytes.data(), bytes.size());
  }

  void download(storage& from, std::size_t offset, std::span<std::byte> bytes) override {
    std::memmove(bytes.data(), from.host + offset, bytes.size());
  }

  bool run(const launch& work) override {
    work.fold == nullptr ? run_elementwise(work) : reduction_runner(work).run();
    ++dispatches;
    return true;
  }
};

}  // namespace vkx::detail
