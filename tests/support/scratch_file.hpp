// A file for one test, in a folder of its own, whose name no single code page of Windows can spell.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace test {

struct scratch_file {
  std::filesystem::path folder = std::filesystem::temp_directory_path() / u8"vkx-test-é-данные-数据-" +=
      std::to_string(getpid());
  std::filesystem::path path = folder / "data";

  scratch_file() { std::filesystem::create_directory(folder); }
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() { std::filesystem::remove_all(folder); }

  const std::filesystem::path& holding(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  std::string contents() const {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }
};

}  // namespace test
