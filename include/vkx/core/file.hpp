// Reading bytes of a known count, and replacing a file all at once.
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

/// As UTF-8 on Windows, where `string()` may lose letters or throw.
VKX_RARE std::string path_text(const std::filesystem::path& path);

std::uint64_t little_endian(std::string_view digits);
std::string little_endian_text(std::uint64_t number, std::size_t bytes);

/// A file whose errors name the operation and the path.
class named_file {
 public:
  VKX_RARE named_file(const char* operation, const std::filesystem::path& path);
  /// One tensor of an archive.
  VKX_RARE named_file(const named_file& whole, std::string_view part);

  template <class... Pieces>
  [[noreturn]] void refuse(const Pieces&... cause) const {
    refuse_for({cause...});
  }

 protected:
  struct closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  using open_file = std::unique_ptr<std::FILE, closer>;

  void require(bool succeeded) const;

  void require_no(const std::error_code& problem) const;

 private:
  [[noreturn]] void refuse_for(std::initializer_list<text> cause) const;

  std::string subject_;
};

/// Bytes that are read in order: a file, a part of one, or a member of an archive.
class byte_source : public named_file {
 public:
  using named_file::named_file;
  byte_source(const byte_source&) = delete;
  byte_source& operator=(const byte_source&) = delete;

  std::uint64_t bytes_left() const { return left; }

  /// Call this before allocating room for `what`: the file may be lying about its size.
  void expect(std::uint64_t bytes, std::string_view what) const;

  void read(void* to, std::size_t bytes) {
    fetch(to, bytes);
    left -= bytes;
  }

  std::string read_text(std::size_t bytes, std::string_view what);

 protected:
  ~byte_source() = default;

  std::uint64_t left = 0;

 private:
  virtual void fetch(void* to, std::size_t bytes) = 0;
};

class input_file final : public byte_source {
 public:
  VKX_RARE input_file(const char* operation, const std::filesystem::path& path);

  /// What is left is then just that run of the file.
  VKX_RARE void select(std::uint64_t offset, std::uint64_t bytes);

 private:
  void fetch(void* to, std::size_t bytes) override {
    if (std::fread(to, 1, bytes, stream_.get()) != bytes) refuse_short_read();
  }
  [[noreturn]] VKX_RARE void refuse_short_read() const;

  open_file stream_;
};

/// Writes beside the target, which `commit` then replaces. Until then the old file stays whole.
class output_file : public named_file {
 public:
  VKX_RARE output_file(const char* operation, const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  VKX_RARE ~output_file();

  void write(const void* from, std::size_t bytes) {
    require(std::fwrite(from, 1, bytes, stream_.get()) == bytes);
  }
  void write(std::string_view contents) { write(contents.data(), contents.size()); }

  /// Closes the draft, for a library that writes to a path.
  VKX_RARE const std::filesystem::path& hand_over();

  VKX_RARE void commit();

 private:
  open_file stream_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/core/file.ipp")
