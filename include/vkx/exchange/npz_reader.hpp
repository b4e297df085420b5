// Reads a .npz file through libzip. It is a ZIP archive with a .npy file for each tensor.
#pragma once

#include <zip.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "vkx/io/npy_header.hpp"

namespace vkx::detail {

inline constexpr std::string_view npy_suffix = ".npy";

struct zip_closer {
  void operator()(zip_t* archive) const { zip_discard(archive); }
  void operator()(zip_file_t* member) const { zip_fclose(member); }
};
using zip_archive = std::unique_ptr<zip_t, zip_closer>;

inline zip_archive open_zip(const named_file& file, const std::filesystem::path& path, int flags) {
  int code = 0;
  zip_archive opened(zip_open(path_text(path).c_str(), flags, &code));
  if (opened) return opened;
  if (code == ZIP_ER_NOZIP) file.refuse("this is not a ZIP archive, or its end is missing");
  zip_error_t problem;
  zip_error_init_with_code(&problem, code);
  const std::string cause = zip_error_strerror(&problem);
  zip_error_fini(&problem);
  file.refuse(cause);
}

/// What the archive says of a member's size is only a claim. This holds the member to it.
class zip_member final : public byte_source {
 public:
  zip_member(const named_file& file, zip_t* archive, const zip_stat_t& entry)
      : byte_source(file, entry.name), member_(zip_fopen_index(archive, entry.index, 0)) {
    if (!member_) refuse(zip_strerror(archive));
    left = entry.size;
  }

  void skip_rest() {
    std::array<std::byte, 1 << 14> ignored;
    while (left > 0) read(ignored.data(), std::min<std::uint64_t>(left, ignored.size()));
  }

  /// libzip compares the checksum when it meets the end.
  void require_end() {
    std::byte next{};
    if (read_some(&next, 1) > 0) refuse("the member inflates beyond the size in its header");
  }

 private:
  void fetch(void* to, std::size_t bytes) override {
    if (bytes > 0 && read_some(to, bytes) < bytes) {
      require_end();  // libzip reports an error only at the next read
      refuse("the member is shorter than its header says");
    }
  }

  std::size_t read_some(void* to, std::size_t bytes) {
    const zip_int64_t count = zip_fread(member_.get(), to, bytes);
    if (count < 0) refuse("the member is damaged: ", zip_file_strerror(member_.get()));
    return static_cast<std::size_t>(count);
  }

  std::unique_ptr<zip_file_t, zip_closer> member_;
};

class npz_reader {
 public:
  explicit npz_reader(const std::filesystem::path& path) : file_("npz_file", path) {
    input_file start("npz_file", path);
    file_bytes_ = start.bytes_left();
    if (file_bytes_ == 0) file_.refuse("the file is empty");
    if (file_bytes_ >= npy_magic.size() && start.read_text(npy_magic.size(), "the magic") == npy_magic)
      file_.refuse("this is a .npy file: read it with load_npy");
    archive_ = open_zip(file_, path, ZIP_RDONLY);
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
      zip_stat_t entry;
      if (zip_stat_index(archive_.get(), static_cast<zip_uint64_t>(index), 0, &entry) != 0)
        file_.refuse(zip_strerror(archive_.get()));
      const std::string_view name = entry.name;
      // macOS's archiver adds a twin of each file, which holds its attributes.
      if (!name.ends_with(npy_suffix) || name.starts_with("__MACOSX/")) continue;
      names_.emplace_back(name.substr(0, name.size() - npy_suffix.size()));
      entries_.push_back(entry);
    }
    if (names_.empty() && zip_get_num_entries(archive_.get(), 0) > 0)
      file_.refuse("this ZIP archive holds no .npy file");
  }

  const named_file& file() const { return file_; }
  const std::vector<std::string>& names() const { return names_; }

  stored_array describe(std::size_t index) const {
    zip_member member(file_, archive_.get(), entries_[index]);
    return read_npy_header(member);
  }

  view read(std::size_t index, const load_request& request, const device& target) const {
    zip_member member(file_, archive_.get(), entries_[index]);
    const stored_array stored = read_npy_header(member);
    if (const std::uint64_t spare = member.bytes_left() - stored.bytes(member); spare > 0)
      member.refuse(spare, " bytes follow the elements of shape ", stored.extents);
    require_conversion(member, stored, request);
    verify_if_doubtful(entries_[index]);
    view loaded = read_elements(member, stored, request, target);
    member.require_end();
    return loaded;
  }

 private:
  /// Memory for a member is allocated before it is read. If that is far more than the file can vouch for, the
  /// member is first read for nothing. What compresses so well is quick to inflate.
  void verify_if_doubtful(const zip_stat_t& entry) const {
    const std::uint64_t taken = std::min<std::uint64_t>(entry.comp_size, file_bytes_);
    if (entry.size <= (entry.comp_method == ZIP_CM_STORE ? taken : 4 * taken)) return;
    zip_member member(file_, archive_.get(), entry);
    member.skip_rest();
    member.require_end();
  }

  named_file file_;
  std::uint64_t file_bytes_ = 0;
  zip_archive archive_;
  std::vector<std::string> names_;
  std::vector<zip_stat_t> entries_;
};

}  // namespace vkx::detail
