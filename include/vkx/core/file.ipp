// Files through <cstdio>, with the system's own words for each failure.
#pragma once

#include <cerrno>

#include "vkx/core/file.hpp"

namespace vkx::detail {

VKX_DEFINITION void named_file::refuse_for(std::initializer_list<text> cause) const {
  throw io_error(join({subject_, join(cause)}));
}

VKX_DEFINITION named_file::named_file(const char* operation, const std::filesystem::path& path)
    : subject_(join({operation, ": '", path.string(), "': "})) {}

VKX_DEFINITION bool named_file::open(const std::filesystem::path& path, const char* mode) {
  stream.reset(std::fopen(path.string().c_str(), mode));
  return stream != nullptr;
}

VKX_DEFINITION void named_file::require(bool succeeded) const {
  if (!succeeded) refuse(std::generic_category().message(errno));
}

VKX_DEFINITION void named_file::require_no(const std::error_code& problem) const {
  if (problem) refuse(problem.message());
}

VKX_DEFINITION input_file::input_file(const char* operation, const std::filesystem::path& path)
    : named_file(operation, path) {
  std::error_code problem;
  left_ = std::filesystem::file_size(path, problem);
  require_no(problem);
  require(open(path, "rb"));
}

VKX_DEFINITION void input_file::expect(std::uint64_t bytes, std::string_view what) const {
  if (bytes > left_)
    refuse("the file is truncated: ", what, " needs ", bytes, " bytes, but ", left_, " remain");
}

VKX_DEFINITION void input_file::read(void* to, std::size_t bytes) {
  if (std::fread(to, 1, bytes, stream.get()) != bytes) {
    require(std::ferror(stream.get()) == 0);
    refuse("the file shrank while it was being read");
  }
  left_ -= bytes;
}

VKX_DEFINITION std::string input_file::read_text(std::size_t bytes, std::string_view what) {
  expect(bytes, what);
  std::string contents(bytes, '\0');
  read(contents.data(), bytes);
  return contents;
}

VKX_DEFINITION output_file::output_file(const char* operation, const std::filesystem::path& path)
    : named_file(operation, path) {
  namespace fs = std::filesystem;
  std::error_code problem;
  const fs::file_status old = fs::status(path, problem);
  if (fs::exists(old)) {
    // Renaming would overrule a file's write protection, and would destroy a pipe or a device.
    require(open(path, "ab"));
    if (!fs::is_regular_file(old)) return;
  }
  target_ = fs::weakly_canonical(path, problem);
  require_no(problem);
  for (int attempt = 0; draft_.empty(); ++attempt) {
    const fs::path candidate = target_.parent_path() / join({".vkx-draft-", attempt});
    if (open(candidate, "wbx")) draft_ = candidate;
    require(stream != nullptr || errno == EEXIST);
  }
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), problem);
}

VKX_DEFINITION output_file::~output_file() {
  stream.reset();
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

VKX_DEFINITION void output_file::commit() {
  require(std::fclose(stream.release()) == 0);
  std::error_code problem;
  if (!draft_.empty()) std::filesystem::rename(draft_, target_, problem);
  require_no(problem);
  draft_.clear();
}

}  // namespace vkx::detail
