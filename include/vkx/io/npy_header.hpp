// The header of a .npy file: a magic string, a version, a length and a Python dictionary.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vkx/io/stored_array.hpp"

namespace vkx::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
/// NumPy has no bfloat16. It is written as float32, with this Python comment after the dictionary.
inline constexpr std::string_view npy_bfloat16_mark = "# bfloat16";
inline constexpr char native_byte_order = std::endian::native == std::endian::little ? '<' : '>';

/// The type in which a file holds values of `type`.
constexpr dtype npy_dtype(dtype type) { return type == dtype::bfloat16 ? dtype::float32 : type; }

/// NumPy's name for a type, without the byte order: "f4".
inline std::string npy_code(dtype type) {
  const dtype_facts& stored = facts(npy_dtype(type));
  return join({stored.name.substr(0, 1), stored.bytes});
}

class npy_dictionary_parser {
 public:
  npy_dictionary_parser(const named_file& file, std::string_view dictionary)
      : file_(file), rest_(dictionary) {}

  stored_array parse() {
    std::optional<std::string_view> description;
    std::optional<bool> is_column_major;
    std::optional<shape> extents;
    require("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      require(":");
      if (key == "descr") {
        if (accept("[")) file_.refuse("structured types are not supported");
        description = quoted();
      } else if (key == "fortran_order") {
        is_column_major = truth_value();
      } else if (key == "shape") {
        extents = tuple();
      } else {
        file_.refuse("the header has the unknown key '", excerpt(key), "'");
      }
      if (!accept(",") && !rest_.starts_with('}')) expected("',' or '}'");
    }
    if (!description) file_.refuse("the header lacks 'descr'");
    if (!is_column_major) file_.refuse("the header lacks 'fortran_order'");
    if (!extents) file_.refuse("the header lacks 'shape'");

    const bool is_swapped = description->starts_with(native_byte_order == '<' ? '>' : '<');
    dtype type = type_named(*description);
    if (type == dtype::float32 && accept(npy_bfloat16_mark)) type = dtype::bfloat16;
    if (!accept("#") && !rest_.empty()) expected("its end");
    return {type, npy_dtype(type), *extents, is_swapped, *is_column_major};
  }

 private:
  /// A short, printable piece of the file for a message.
  static std::string excerpt(std::string_view words) {
    std::string shown(words.substr(0, 24));
    for (char& letter : shown) letter = letter >= ' ' && letter <= '~' ? letter : '?';
    return shown;
  }

  [[noreturn]] void expected(std::string_view what) const {
    file_.refuse("the header is malformed: expected ", what, " at \"", excerpt(rest_), "\"");
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min<std::size_t>(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(std::string_view token) {
    if (!accept(token)) expected(join({"'", token, "'"}));
  }

  std::string_view quoted() {
    skip_spaces();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t close = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) expected("a quoted string");
    const std::string_view inside = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return inside;
  }

  bool truth_value() {
    if (accept("True")) return true;
    if (!accept("False")) expected("True or False");
    return false;
  }

  shape tuple() {
    shape extents;
    require("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (problem != std::errc{}) expected("a 64-bit integer");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      extents.push_back(extent);
      accept("L");  // Python 2's long integers
      if (!accept(",") && !rest_.starts_with(')')) expected("',' or ')'");
    }
    return extents;
  }

  dtype type_named(std::string_view description) const {
    const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    for (std::size_t index = 0; index < static_cast<std::size_t>(dtype::position); ++index) {
      const dtype type = npy_dtype(static_cast<dtype>(index));
      if (code == npy_code(type)) return type;
    }
    file_.refuse("the element type '", excerpt(description), "' is not supported");
  }

  const named_file& file_;
  std::string_view rest_;
};

/// Leaves the file at the first element, having checked that all of them are there.
inline stored_array read_npy_header(byte_source& file) {
  const std::string magic =
      file.bytes_left() < npy_magic.size() ? "" : file.read_text(npy_magic.size(), "the magic");
  if (magic.starts_with("PK"))
    file.refuse(
        "this is a ZIP archive, such as an .npz file: open it with vkx::npz_file, from <vkx/npz.hpp>");
  if (magic != npy_magic) file.refuse("this is not a .npy file: it does not start with \\x93NUMPY");
  const std::string version = file.read_text(2, "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    file.refuse("the format version ", version[0] & 0xff, ".", version[1] & 0xff, " is not 1.0, 2.0 or 3.0");
  }
  const auto length =
      static_cast<std::size_t>(little_endian(file.read_text(version[0] == 1 ? 2 : 4, "the header's length")));
  constexpr std::size_t longest_header = std::size_t{1} << 20;
  if (length > longest_header) file.refuse("the header claims to be ", length, " bytes long");

  try {
    const stored_array stored = npy_dictionary_parser(file, file.read_text(length, "the header")).parse();
    file.expect(stored.bytes(file), join({"shape ", stored.extents}));
    return stored;
  } catch (const shape_error& problem) {
    file.refuse(problem.what());
  }
}

/// Version 1.0, padded as NumPy pads it, so that the elements start on a multiple of 64 bytes.
inline std::string npy_header_for(const view& source) {
  const dtype type = source.type;
  constexpr std::size_t lead_bytes = npy_magic.size() + 4;
  std::string header = join({"{'descr': '", std::string(1, facts(type).bytes == 1 ? '|' : native_byte_order),
                             npy_code(type), "', 'fortran_order': False, 'shape': ", source.extents, ", }",
                             type == dtype::bfloat16 ? npy_bfloat16_mark : ""});
  header.append(63 - (lead_bytes + header.size()) % 64, ' ').push_back('\n');
  return join({npy_magic, std::string{1, 0}, little_endian_text(header.size(), 2), header});
}

}  // namespace vkx::detail
