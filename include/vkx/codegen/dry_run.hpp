// A device without memory that runs nothing. `glsl` and `explain` each note down what it is asked to run.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "vkx/core/launch.hpp"

namespace vkx::detail {

class dry_run : public backend {
 public:
  std::string name() const override { return "dry run"; }
  std::shared_ptr<storage> allocate(std::size_t bytes) override {
    return std::make_shared<storage>(*this, bytes);
  }
  void upload(storage& /*to*/, std::size_t /*offset*/, array_ref<const std::byte> /*bytes*/) override {}
  void download(storage& /*from*/, std::size_t /*offset*/, array_ref<std::byte> bytes) override {
    std::memset(bytes.data(), 0, bytes.size());
  }
};

}  // namespace vkx::detail
