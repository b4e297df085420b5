// The header of a safetensors file: a length, and JSON that gives each tensor's type, shape and place.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "vkx/core/dtype.hpp"
#include "vkx/core/file.hpp"

namespace vkx::detail {

/// In the order of `dtype`. The format has no complex128.
inline constexpr std::array<std::string_view, 14> safetensors_types{
    "BOOL", "I8", "U8", "I16", "U16", "I32", "U32", "I64", "U64", "F16", "BF16", "F32", "F64", "C64"};
inline constexpr std::string_view safetensors_metadata_key = "__metadata__";
inline constexpr std::uint64_t longest_safetensors_header = 100'000'000;  // the format's own limit

struct safetensors_entry {
  std::string type;  ///< A file may have types that vkx lacks, beside those that it wants.
  std::vector<std::int64_t> extents;
  std::int64_t begin;  ///< In bytes, from the header's end.
  std::int64_t end;
};

struct safetensors_header {
  std::vector<std::string> names;
  std::vector<safetensors_entry> entries;
  std::map<std::string, std::string> metadata;
};

/// Takes each tensor out of the JSON as soon as it is whole, so that no header can make a large tree.
class safetensors_parser {
 public:
  explicit safetensors_parser(const named_file& file) : file_(file) {}

  safetensors_header parse(const std::string& words) && {
    if (!words.starts_with('{')) file_.refuse("this is not a safetensors file: its header is no JSON object");
    try {
      const json ignored =
          json::parse(words, [&](int depth, event what, json& item) { return keeps(depth, what, item); });
    } catch (const json::exception& problem) {
      file_.refuse("the header is not valid JSON: ", std::string_view(problem.what()).substr(0, 200));
    }
    return std::move(header_);
  }

 private:
  using json = nlohmann::json;
  using event = json::parse_event_t;

  bool keeps(int depth, event what, const json& item) {
    if (depth == 0) return true;
    if (depth == 1 && what == event::key) {
      name_ = item;
      items_ = 0;
      return true;
    }
    if (name_ == safetensors_metadata_key) return keeps_metadata(depth, what, item);
    if (++items_ > 256) refuse("its entry is far too long");
    if (depth > 1 || what == event::object_start) return true;
    if (what != event::object_end) refuse("its entry is no JSON object");
    add_tensor(item);
    return false;
  }

  bool keeps_metadata(int depth, event what, const json& item) {
    if (depth == 1 && what == event::object_end) header_.metadata = item;
    if (depth == 1 && (what == event::object_end || (what == event::value && item.is_null()))) return false;
    if (depth == 1 ? what != event::object_start : !item.is_string())
      refuse("it must map strings to strings");
    return true;
  }

  void add_tensor(const json& entry) {
    const auto type = entry.find("dtype");
    if (type == entry.end() || !type->is_string()) refuse("'dtype' must be a string");
    const std::vector<std::int64_t> place = sizes(entry, "data_offsets");
    if (place.size() != 2 || place[0] > place[1]) refuse("'data_offsets' must be a beginning and an end");
    header_.names.push_back(name_);
    header_.entries.push_back({*type, sizes(entry, "shape"), place[0], place[1]});
  }

  std::vector<std::int64_t> sizes(const json& entry, const char* key) const {
    const auto is_size = [](const json& each) {
      return each.is_number_unsigned() && each.get<std::int64_t>() >= 0;
    };
    const auto list = entry.find(key);
    if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_size))
      refuse("'", key, "' must be a list of whole numbers from 0 to 2^63 - 1");
    return *list;
  }

  [[noreturn]] void refuse(const auto&... cause) const { named_file(file_, name_).refuse(cause...); }

  const named_file& file_;
  safetensors_header header_;
  std::string name_;
  int items_ = 0;
};

/// Leaves the file at the header's end.
inline safetensors_header read_safetensors_header(input_file& file) {
  const std::string start = file.read_text(8, "the header's length");
  if (start == "version ")
    file.refuse("this is a Git LFS pointer, and not the file itself: run git lfs pull");
  const std::uint64_t length = little_endian(start);
  if (length > longest_safetensors_header)
    file.refuse("this is not a safetensors file: its header claims to be ", length, " bytes long");
  return safetensors_parser(file).parse(file.read_text(static_cast<std::size_t>(length), "the header"));
}

/// With its length, and padded so that the elements start on a multiple of 8 bytes.
inline std::string header_text(const named_file& file, const safetensors_header& header) try {
  using json = nlohmann::json;
  std::string words;  // by hand, as a JSON object that keeps its order takes quadratic time
  const auto add = [&](std::string_view key, const json& item) {
    append_all(words, {words.empty() ? "" : ",", json(key).dump(), ":", item.dump()});
  };
  if (!header.metadata.empty()) add(safetensors_metadata_key, header.metadata);
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    const safetensors_entry& entry = header.entries[i];
    add(header.names[i],
        {{"dtype", entry.type}, {"shape", entry.extents}, {"data_offsets", {entry.begin, entry.end}}});
  }
  words = join({"{", words, "}", std::string((6 - words.size()) % 8, ' ')});
  if (words.size() > longest_safetensors_header)
    file.refuse("the header would be longer than the format allows");
  return little_endian_text(words.size(), 8) + words;
} catch (const nlohmann::json::type_error&) {
  file.refuse("names and metadata must be UTF-8");
}

}  // namespace vkx::detail
