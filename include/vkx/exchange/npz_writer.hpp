// Writes a .npz file through libzip, which asks for each member's bytes as it needs them.
#pragma once

#include <cstring>
#include <exception>
#include <list>
#include <optional>

#include "vkx/exchange/archive.hpp"
#include "vkx/exchange/npz_reader.hpp"

namespace vkx::detail {

/// One tensor as the bytes of a .npy file.
class npy_source {
 public:
  /// An exception cannot pass through libzip, so it is left in `failure`.
  npy_source(const view& elements, std::exception_ptr& failure)
      : elements_(elements), header_(npy_header_for(elements)), failure_(failure) {}

  static zip_int64_t answer(void* source, void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
    auto& self = *static_cast<npy_source*>(source);
    try {
      return self.carry_out(command, {static_cast<std::byte*>(data), static_cast<std::size_t>(bytes)});
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

 private:
  zip_int64_t carry_out(zip_source_cmd_t command, array_ref<std::byte> data) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT: return describe(*reinterpret_cast<zip_stat_t*>(data.data()));
      case ZIP_SOURCE_OPEN:
        parts_.emplace(elements_, npy_dtype(elements_.type));
        unread_ = array_ref(header_).bytes();
        return 0;
      case ZIP_SOURCE_READ: return read(data);
      case ZIP_SOURCE_CLOSE: parts_.reset(); return 0;
      case ZIP_SOURCE_ERROR: std::memset(data.data(), 0, data.size()); return std::ssize(data);
      default: return 0;
    }
  }

  zip_int64_t describe(zip_stat_t& entry) const {
    entry.size =
        header_.size() + static_cast<std::uint64_t>(elements_.size * facts(npy_dtype(elements_.type)).bytes);
    entry.mtime = 347'155'200;  // in 1981, so that the same tensors make the same file
    entry.valid |= ZIP_STAT_SIZE | ZIP_STAT_MTIME;
    return sizeof entry;
  }

  zip_int64_t read(array_ref<std::byte> to) {
    if (unread_.empty()) unread_ = parts_->next();
    const std::size_t count = std::min<std::size_t>(to.size(), unread_.size());
    std::copy_n(unread_.data(), count, to.data());
    unread_ = unread_.from(count);
    return static_cast<zip_int64_t>(count);
  }

  const view& elements_;
  const std::string header_;
  std::exception_ptr& failure_;
  std::optional<written_elements> parts_;
  array_ref<const std::byte> unread_;
};

inline void add_member(const named_file& file, zip_t* archive, const std::string& tensor_name,
                       npy_source& source, zip_int32_t method) {
  const std::string name = join({tensor_name, npy_suffix});
  if (name.find('\0') != std::string::npos || name.size() > UINT16_MAX)
    file.refuse("a name must have no NUL in it, and at most ", UINT16_MAX - npy_suffix.size(), " bytes");
  zip_source_t* const callback = zip_source_function(archive, npy_source::answer, &source);
  const zip_int64_t index = zip_file_add(archive, name.c_str(), callback, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(callback);
  if (index < 0 && zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_INVAL)
    file.refuse("the name '", tensor_name, "' is not UTF-8");
  constexpr zip_uint32_t usual_effort = 6;  // libzip's own default is the slowest
  if (index < 0 ||
      zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), method, usual_effort) != 0)
    file.refuse(zip_strerror(archive));
}

inline void write_npz(const char* operation, const std::filesystem::path& path,
                      const std::vector<named_tensor>& tensors, zip_int32_t method) {
  output_file file(operation, path);
  require_distinct_names(file, tensors);
  if (tensors.empty()) {  // libzip would remove the file. This is an archive's last record alone.
    file.write(std::string("PK\5\6").append(18, '\0'));
    return file.commit();
  }
  std::exception_ptr failure;
  std::list<npy_source> sources;
  zip_archive archive = open_zip(file, file.hand_over(), ZIP_TRUNCATE);
  for (const named_tensor& each : tensors)
    add_member(file, archive.get(), each.name(), sources.emplace_back(elements_of(each), failure), method);
  if (zip_close(archive.get()) != 0) {
    if (failure) std::rethrow_exception(failure);
    file.refuse(zip_strerror(archive.get()));
  }
  static_cast<void>(archive.release());
  file.commit();
}

}  // namespace vkx::detail
