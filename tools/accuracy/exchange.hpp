// The files through which the judge and a candidate pass operands and results.
#pragma once

#include <cctype>
#include <filesystem>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

#include "tools/accuracy/claim.hpp"

namespace accuracy {

inline std::filesystem::path file_of(const std::filesystem::path& folder, const number_format& format,
                                     const std::string& op, const char* part) {
  std::string name;
  for (const char letter : op)
    name += std::isalnum(letter) != 0 ? std::string(1, letter) : std::to_string(letter);
  return folder / (name + '-' + format.name + '-' + part);
}

inline void write_values(const std::filesystem::path& file, const std::vector<double>& values) {
  vkx::save_npy(file, vkx::from_host(values, vkx::cpu()));
}

inline std::vector<double> read_values(const std::filesystem::path& file) {
  return vkx::load_npy<double>(file, vkx::cpu()).to_vector();
}

}  // namespace accuracy
