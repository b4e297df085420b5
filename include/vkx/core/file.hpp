// Reading a file of known size, and replacing one all at once.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "vkx/core/error.hpp"

namespace vkx::detail {

/// An open file, whose errors name the operation and the path.
class named_file {
 public:
  template <class... Pieces>
  [[noreturn]] void refuse(const Pieces&... cause) const {
    refuse_for({cause...});
  }

 protected:
  VKX_RARE named_file(const char* operation, const std::filesystem::path& path);

  VKX_RARE bool open(const std::filesystem::path& path, const char* mode);

  void require(bool succeeded) const;

  void require_no(const std::error_code& problem) const;

  struct closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::unique_ptr<std::FILE, closer> stream;

 private:
  [[noreturn]] void refuse_for(std::initializer_list<text> cause) const;

  std::string subject_;
};

class input_file : public named_file {
 public:
  VKX_RARE input_file(const char* operation, const std::filesystem::path& path);

  std::uint64_t bytes_left() const { return left_; }

  /// Call this before allocating room for `what`: the file may be lying about its size.
  void expect(std::uint64_t bytes, std::string_view what) const;

  void read(void* to, std::size_t bytes);

  std::string read_text(std::size_t bytes, std::string_view what);

 private:
  std::uint64_t left_ = 0;
};

/// Writes beside the target, which `commit` then replaces. Until then the old file stays whole.
class output_file : public named_file {
 public:
  VKX_RARE output_file(const char* operation, const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  VKX_RARE ~output_file();

  void write(const void* from, std::size_t bytes) {
    require(std::fwrite(from, 1, bytes, stream.get()) == bytes);
  }
  void write(std::string_view contents) { write(contents.data(), contents.size()); }

  VKX_RARE void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/core/file.ipp")
