// What <cstdio> cannot do in one way everywhere. On Windows, names are UTF-16, `long` is too short for an
// offset, and the older C library cannot create a file only if it is new.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#endif

namespace vkx::detail {

#ifdef _WIN32

inline std::FILE* open_to_read(const std::filesystem::path& path) { return _wfopen(path.c_str(), L"rb"); }
inline std::FILE* open_to_append(const std::filesystem::path& path) { return _wfopen(path.c_str(), L"ab"); }
inline std::FILE* open_if_new(const std::filesystem::path& path) {
  const int made = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return made < 0 ? nullptr : _fdopen(made, "wb");
}
inline bool seek(std::FILE* file, std::int64_t offset) { return _fseeki64(file, offset, SEEK_SET) == 0; }
inline const wchar_t* variable_named(const std::filesystem::path& name) { return _wgetenv(name.c_str()); }

#else

inline std::FILE* open_to_read(const std::filesystem::path& path) { return std::fopen(path.c_str(), "rb"); }
inline std::FILE* open_to_append(const std::filesystem::path& path) { return std::fopen(path.c_str(), "ab"); }
inline std::FILE* open_if_new(const std::filesystem::path& path) { return std::fopen(path.c_str(), "wbx"); }
inline bool seek(std::FILE* file, std::int64_t offset) { return fseeko(file, offset, SEEK_SET) == 0; }
inline const char* variable_named(const char* name) { return std::getenv(name); }

#endif

}  // namespace vkx::detail
