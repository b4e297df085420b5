// A .npz file to damage.
#pragma once

#include <vkx/npz.hpp>

#include "tests/support/archives.hpp"

namespace test {

/// An archive of one member, whose bytes and claims a test may bend.
struct archive_of_one {
  scratch_file place;
  std::string bytes;

  archive_of_one(save_function save, const vkx::tensor<float>& values) {
    save(place.path, {{"w", values}});
    bytes = place.contents();
  }

  void claim_size(std::uint32_t size) {
    bytes.replace(22, 4, vkx::detail::little_endian_text(size, 4));
    bytes.replace(bytes.rfind("PK\1\2") + 24, 4, vkx::detail::little_endian_text(size, 4));
  }

  void replace(const std::string& old, const std::string& by) {
    for (auto at = bytes.find(old); at != std::string::npos; at = bytes.find(old, at + 1))
      bytes.replace(at, old.size(), by);
  }

  void load() const { vkx::npz_file(place.holding(bytes)).load<float>("w", vkx::cpu()); }
};

}  // namespace test
