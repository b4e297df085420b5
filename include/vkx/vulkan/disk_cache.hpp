// Values that outlive the process, one file each.
// Whatever goes wrong with a file, the value is just not there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "vkx/core/small_vector.hpp"

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "vkx/core/file.hpp"
#include "vkx/core/log.hpp"
#include "vkx/core/system_files.hpp"

namespace vkx::detail::vulkan {

/// The 64-bit FNV-1a hash, in 16 hexadecimal digits. Unlike `std::hash`, it is the same in every program.
VKX_COLD std::string fingerprint(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

/// Where compiled shaders are kept; empty if nowhere. It is a folder of vkx's own even inside a shared one.
VKX_COLD std::filesystem::path cache_folder() {
  namespace fs = std::filesystem;
  if (const auto* const chosen = variable_named("VKX_CACHE_DIR")) {
    std::error_code ignored;
    return *chosen == '\0' ? fs::path() : fs::absolute(fs::path(chosen) / "shaders", ignored);
  }
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "vkx/shaders"},
                                        {"LOCALAPPDATA", "vkx/shaders"},
                                        {"HOME", ".cache/vkx/shaders"}}) {
    const auto* const base = variable_named(variable);
    if (base != nullptr && fs::path(base).is_absolute()) return fs::path(base) / below;
  }
  return {};
}

/// Any number of processes may share the folder: a file appears whole, by renaming, and is checked when read.
/// An entry is the fingerprint of the rest, the key's length and a line break, the key, and the value.
class disk_cache {
 public:
  explicit disk_cache(std::filesystem::path folder, std::uint64_t max_bytes = std::uint64_t{128} << 20)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  VKX_COLD std::optional<std::string> find(std::string_view key) const {
    std::error_code ignored;
    const std::filesystem::path path = path_for(key);
    if (folder_.empty() || !std::filesystem::exists(path, ignored)) return std::nullopt;
    try {
      require_private_folder();
      input_file file(operation, path);
      if (file.bytes_left() > largest_entry()) file.refuse("the entry is too large");
      const std::string checksum = file.read_text(16, "the checksum");
      const std::string rest = file.read_text(static_cast<std::size_t>(file.bytes_left()), "the entry");
      const std::string heading = heading_for(key);
      if (checksum != fingerprint(rest) || !rest.starts_with(heading)) file.refuse("the entry is damaged");
      std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
      return rest.substr(heading.size());
    } catch (const io_error& cause) {
      log_line({cause.what()});
      return std::nullopt;
    }
  }

  VKX_COLD void store(std::string_view key, std::string_view value) {
    if (folder_.empty()) return;
    const std::string rest = heading_for(key) += value;
    const std::string entry = join({fingerprint(rest), rest});
    if (entry.size() > largest_entry()) return;
    try {
      create_folder();
      require_private_folder();
      make_room(blocks_for(entry.size()));
      output_file file(operation, path_for(key));
      file.write(entry);
      file.commit();
      std::error_code ignored;
      using std::filesystem::perms;
      std::filesystem::permissions(path_for(key), perms::owner_read | perms::owner_write, ignored);
    } catch (const std::runtime_error& cause) {
      log_line({cause.what()});
    }
  }

 private:
  static constexpr const char* operation = "shader cache";
  static constexpr std::string_view extension = ".vkx";

  static std::string heading_for(std::string_view key) { return join({key.size(), "\n", key}); }
  static std::uint64_t blocks_for(std::uint64_t bytes) { return (bytes / 4096 + 1) * 4096; }

  VKX_COLD std::filesystem::path path_for(std::string_view key) const {
    return folder_ / (fingerprint(key) += extension);
  }
  std::uint64_t largest_entry() const { return max_bytes_ / 16; }

  VKX_COLD void create_folder() const {
    std::filesystem::create_directories(folder_.parent_path());
#ifdef _WIN32
    std::filesystem::create_directory(folder_);
#else
    ::mkdir(folder_.c_str(), S_IRWXU);
#endif
  }

  /// Whoever can write an entry can run code on the device, and in a software driver, in this process.
  VKX_COLD void require_private_folder() const {
#ifndef _WIN32
    struct stat found {};
    if (::lstat(folder_.c_str(), &found) != 0)
      fail<io_error>(operation, "cannot create '", folder_.string(), "'");
    if (found.st_uid != ::geteuid() || (found.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
      fail<io_error>(operation, "'", folder_.string(), "' is not used, as another user can write to it");
    }
#endif
  }

  /// Listing the folder is slow, so each time it makes room for many entries, by removing the longest unused.
  VKX_COLD void make_room(std::uint64_t bytes) {
    if (room_ < bytes) {
      room_ = max_bytes_ / 8;
      trim_to(max_bytes_ - room_);
    }
    room_ -= std::min(room_, bytes);
  }

  VKX_COLD void trim_to(std::uint64_t allowed) const {
    namespace fs = std::filesystem;
    struct listed {
      fs::file_time_type used;
      std::uint64_t bytes;
      std::size_t name;
    };
    small_vector<std::string> names;
    small_vector<listed> files;
    std::error_code gone;  // another process may be trimming too
    for (const fs::directory_entry& each : fs::directory_iterator(folder_)) {
      const std::string& name = names.push_back(path_text(each.path().filename()));
      // Entries, and the drafts of processes that were killed. Anything else is not vkx's to remove.
      if (name.find(extension) == std::string::npos) continue;
      const std::uint64_t bytes = each.file_size(gone);
      if (!gone) files.push_back({each.last_write_time(gone), blocks_for(bytes), names.size() - 1});
    }
    if (files.empty()) return;
    // Unlike std::sort, this is not compiled again in every file of a header-only program.
    std::qsort(files.data(), files.size(), sizeof(listed), [](const void* a, const void* b) {
      const fs::file_time_type first = static_cast<const listed*>(a)->used;
      const fs::file_time_type second = static_cast<const listed*>(b)->used;
      return first > second ? -1 : first < second ? 1 : 0;
    });
    std::uint64_t total = 0;
    for (const listed& each : files) {
      total += each.bytes;
      if (total > allowed) fs::remove(folder_ / names[each.name], gone);
    }
  }

  std::filesystem::path folder_;
  std::uint64_t max_bytes_;
  std::uint64_t room_ = 0;
};

}  // namespace vkx::detail::vulkan
