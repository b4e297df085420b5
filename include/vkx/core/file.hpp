// Reading a file of known size, and replacing one all at once.
#pragma once

#include <cerrno>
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
    throw io_error(join({subject_, cause...}));
  }

 protected:
  named_file(const char* operation, const std::filesystem::path& path)
      : subject_(join({operation, ": '", path.string(), "': "})) {}

  bool open(const std::filesystem::path& path, const char* mode) {
    stream.reset(std::fopen(path.string().c_str(), mode));
    return stream != nullptr;
  }

  void require(bool succeeded) const {
    if (!succeeded) refuse(std::generic_category().message(errno));
  }

  void require(const std::error_code& problem) const {
    if (problem) refuse(problem.message());
  }

  struct closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::unique_ptr<std::FILE, closer> stream;

 private:
  std::string subject_;
};

class input_file : public named_file {
 public:
  input_file(const char* operation, const std::filesystem::path& path) : named_file(operation, path) {
    std::error_code problem;
    left_ = std::filesystem::file_size(path, problem);
    require(problem);
    require(open(path, "rb"));
  }

  std::uint64_t bytes_left() const { return left_; }

  /// Call this before allocating room for `what`: the file may be lying about its size.
  void expect(std::uint64_t bytes, std::string_view what) const {
    if (bytes > left_)
      refuse("the file is truncated: ", what, " needs ", bytes, " bytes, but ", left_, " remain");
  }

  void read(void* to, std::size_t bytes) {
    if (std::fread(to, 1, bytes, stream.get()) != bytes) {
      require(std::ferror(stream.get()) == 0);
      refuse("the file shrank while it was being read");
    }
    left_ -= bytes;
  }

  std::string read_text(std::size_t bytes, std::string_view what) {
    expect(bytes, what);
    std::string contents(bytes, '\0');
    read(contents.data(), bytes);
    return contents;
  }

 private:
  std::uint64_t left_ = 0;
};

/// Writes beside the target, which `commit` then replaces. Until then the old file stays whole.
class output_file : public named_file {
 public:
  output_file(const char* operation, const std::filesystem::path& path) : named_file(operation, path) {
    namespace fs = std::filesystem;
    std::error_code problem;
    const fs::file_status old = fs::status(path, problem);
    if (fs::exists(old)) {
      // Renaming would overrule a file's write protection, and would destroy a pipe or a device.
      require(open(path, "ab"));
      if (!fs::is_regular_file(old)) return;
    }
    target_ = fs::weakly_canonical(path, problem);
    require(problem);
    for (int attempt = 0; draft_.empty(); ++attempt) {
      const fs::path candidate = target_.parent_path() / join({".vkx-draft-", attempt});
      if (open(candidate, "wbx")) draft_ = candidate;
      require(stream != nullptr || errno == EEXIST);
    }
    if (fs::exists(old)) fs::permissions(draft_, old.permissions(), problem);
  }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    stream.reset();
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  void write(const void* from, std::size_t bytes) {
    require(std::fwrite(from, 1, bytes, stream.get()) == bytes);
  }
  void write(std::string_view contents) { write(contents.data(), contents.size()); }

  void commit() {
    require(std::fclose(stream.release()) == 0);
    std::error_code problem;
    if (!draft_.empty()) std::filesystem::rename(draft_, target_, problem);
    require(problem);
    draft_.clear();
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

}  // namespace vkx::detail
