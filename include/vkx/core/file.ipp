// Files through <cstdio>, with the system's own words for each failure.
#pragma once

#include <cerrno>

#include "vkx/core/file.hpp"
#include "vkx/core/system_files.hpp"

namespace vkx::detail {

VKX_DEFINITION std::string path_text(const std::filesystem::path& path) {
#ifdef _WIN32
  const std::u8string letters = path.u8string();
  return {letters.begin(), letters.end()};
#else
  return path.native();
#endif
}

VKX_DEFINITION std::uint64_t little_endian(std::string_view digits) {
  std::uint64_t number = 0;
  for (std::size_t i = digits.size(); i-- > 0;) number = number << 8 | static_cast<unsigned char>(digits[i]);
  return number;
}

VKX_DEFINITION std::string little_endian_text(std::uint64_t number, std::size_t bytes) {
  std::string digits;
  for (; digits.size() < bytes; number >>= 8) digits.push_back(static_cast<char>(number & 0xff));
  return digits;
}

VKX_DEFINITION void named_file::refuse_for(std::initializer_list<text> cause) const {
  throw io_error(join({subject_, join(cause)}));
}

VKX_DEFINITION named_file::named_file(const char* operation, const std::filesystem::path& path)
    : subject_(join({operation, ": '", path_text(path), "': "})) {}

VKX_DEFINITION named_file::named_file(const named_file& whole, std::string_view part)
    : subject_(join({whole.subject_, "'", part, "': "})) {}

VKX_DEFINITION void named_file::require(bool succeeded) const {
  if (!succeeded) refuse(std::generic_category().message(errno));
}

VKX_DEFINITION void named_file::require_no(const std::error_code& problem) const {
  if (problem) refuse(problem.message());
}

VKX_DEFINITION void byte_source::expect(std::uint64_t bytes, std::string_view what) const {
  if (bytes > left)
    refuse("the file is truncated: ", what, " needs ", bytes, " bytes, but ", left, " remain");
}

VKX_DEFINITION std::string byte_source::read_text(std::size_t bytes, std::string_view what) {
  expect(bytes, what);
  std::string contents(bytes, '\0');
  read(contents.data(), bytes);
  return contents;
}

VKX_DEFINITION input_file::input_file(const char* operation, const std::filesystem::path& path)
    : byte_source(operation, path) {
  std::error_code problem;
  left = std::filesystem::file_size(path, problem);
  require_no(problem);
  stream_.reset(open_to_read(path));
  require(stream_ != nullptr);
}

VKX_DEFINITION void input_file::select(std::uint64_t offset, std::uint64_t bytes) {
  require(seek(stream_.get(), static_cast<std::int64_t>(offset)));
  left = bytes;
}

VKX_DEFINITION void input_file::refuse_short_read() const {
  require(std::ferror(stream_.get()) == 0);
  refuse("the file shrank while it was being read");
}

VKX_DEFINITION output_file::output_file(const char* operation, const std::filesystem::path& path)
    : named_file(operation, path) {
  namespace fs = std::filesystem;
  std::error_code problem;
  const fs::file_status old = fs::status(path, problem);
  if (fs::exists(old)) {
    // Renaming would overrule a file's write protection, and would destroy a pipe or a device.
    stream_.reset(open_to_append(path));
    require(stream_ != nullptr);
    if (!fs::is_regular_file(old)) return;
  }
  target_ = fs::weakly_canonical(path, problem);
  require_no(problem);
  for (int attempt = 0; draft_.empty(); ++attempt) {
    const fs::path candidate = target_.parent_path() / join({".vkx-draft-", attempt});
    stream_.reset(open_if_new(candidate));
    if (stream_ != nullptr) draft_ = candidate;
    require(stream_ != nullptr || errno == EEXIST);
  }
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), problem);
}

VKX_DEFINITION output_file::~output_file() {
  stream_.reset();
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

VKX_DEFINITION const std::filesystem::path& output_file::hand_over() {
  if (draft_.empty()) refuse("this format cannot go to a pipe or a device");
  stream_.reset();
  return draft_;
}

VKX_DEFINITION void output_file::commit() {
  require(stream_ == nullptr || std::fclose(stream_.release()) == 0);
  std::error_code problem;
  if (!draft_.empty()) std::filesystem::rename(draft_, target_, problem);
  require_no(problem);
  draft_.clear();
}

}  // namespace vkx::detail
