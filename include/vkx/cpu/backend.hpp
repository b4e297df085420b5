// The CPU as a device.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "vkx/core/device.hpp"
#include "vkx/cpu/elementwise.hpp"
#include "vkx/cpu/reduction.hpp"

namespace vkx::detail {

class host_storage final : public storage {
 public:
  host_storage(backend& owner, std::size_t bytes)
      : storage(owner, bytes), block_(::operator new(bytes + cache_line, std::nothrow)) {
    if (block_ == nullptr) fail<out_of_memory>("allocate", "the host has no room for ", bytes, " bytes");
    host = aligned(cache_line);
#ifdef __linux__
    // Fresh pages cost more than most kernels do; huge ones cost far less.
    constexpr std::size_t page = 4096;
    if (bytes >= std::size_t{4} << 20) madvise(aligned(page), bytes - page, MADV_HUGEPAGE);
#endif
  }
  ~host_storage() override { ::operator delete(block_); }

 private:
  std::byte* aligned(std::size_t alignment) const {
    return static_cast<std::byte*>(block_) + (0 - reinterpret_cast<std::uintptr_t>(block_)) % alignment;
  }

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
