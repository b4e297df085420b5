// What the targets for files of named tensors share.
#pragma once

#include <map>
#include <vkx/exchange/archive.hpp>

#include "tools/fuzz/fuzz.hpp"

namespace fuzz {

template <class File>
void check_archive(const std::string& bytes, void (*save)(const std::vector<vkx::named_tensor>&)) {
  using tensors = std::map<std::string, vkx::tensor<float>>;
  const auto load = [] {
    const File file(path());
    tensors all;
    for (const std::string& name : file.names())
      all[name] = file.template load<float>(name, vkx::cpu(), vkx::convert);
    return all;
  };
  const auto same = [](const auto& a, const auto& b) {
    return a.first == b.first && same_values(a.second, b.second);
  };
  check(
      reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), load,
      [&](const tensors& all) {
        save({all.begin(), all.end()});
      },
      [&](const tensors& a, const tensors& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
      });
}

}  // namespace fuzz
