// Reads and writes the elements of a safetensors file. They follow its header without gaps, little-endian.
#pragma once

#include <bit>
#include <numeric>

#include "vkx/exchange/archive.hpp"
#include "vkx/exchange/safetensors_header.hpp"

namespace vkx::detail {

inline constexpr bool swaps_safetensors = std::endian::native != std::endian::little;

/// The numbers from 0 to `count`, in the order of `key`.
inline std::vector<std::size_t> places_by(std::size_t count, const auto& key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return std::pair(key(a), a) < std::pair(key(b), b); });
  return order;
}

class safetensors_reader {
 public:
  explicit safetensors_reader(const std::filesystem::path& path)
      : file_("safetensors_file", path), start_(file_.bytes_left()), header_(read_safetensors_header(file_)) {
    start_ -= file_.bytes_left();
    require_no_gaps();
    for (std::size_t index = 0; index < names().size(); ++index) {
      if (is_loadable(header_.entries[index])) describe(index);
    }
  }

  const named_file& file() const { return file_; }
  const std::vector<std::string>& names() const { return header_.names; }
  const std::map<std::string, std::string>& metadata() const { return header_.metadata; }

  stored_array describe(std::size_t index) const {
    const safetensors_entry& entry = header_.entries[index];
    const named_file part(file_, names()[index]);
    if (entry.extents.size() > max_rank) part.refuse("a tensor has at most ", max_rank, " axes");
    if (!is_loadable(entry)) part.refuse("the element type '", entry.type, "' is not supported");
    const auto type = static_cast<dtype>(place_of_type(entry));
    const stored_array stored{type, type, entry.extents, swaps_safetensors};
    if (std::cmp_not_equal(stored.bytes(part), entry.end - entry.begin))
      part.refuse(entry.type, " of shape ", stored.extents, " needs ", stored.bytes(part),
                  " bytes, but its offsets span ", entry.end - entry.begin);
    return stored;
  }

  view read(std::size_t index, const load_request& request, const device& target) {
    const stored_array stored = describe(index);
    require_conversion(named_file(file_, names()[index]), stored, request);
    file_.select(start_ + static_cast<std::uint64_t>(header_.entries[index].begin), stored.bytes(file_));
    return read_elements(file_, stored, request, target);
  }

 private:
  static std::size_t place_of_type(const safetensors_entry& entry) {
    return static_cast<std::size_t>(
        std::find(safetensors_types.begin(), safetensors_types.end(), entry.type) -
        safetensors_types.begin());
  }

  static bool is_loadable(const safetensors_entry& entry) {
    return place_of_type(entry) < safetensors_types.size() && entry.extents.size() <= max_rank;
  }

  void require_no_gaps() const {
    const auto span = [&](std::size_t i) {
      return std::pair(header_.entries[i].begin, header_.entries[i].end);
    };
    std::int64_t reached = 0;
    for (const std::size_t index : places_by(names().size(), span)) {
      const auto [begin, end] = span(index);
      if (begin != reached)
        named_file(file_, names()[index])
            .refuse("it begins at byte ", begin, ", but the tensors before it end at ", reached);
      reached = end;
    }
    const auto claimed = static_cast<std::uint64_t>(reached);
    file_.expect(claimed, "the header's list of tensors");
    if (file_.bytes_left() > claimed)
      file_.refuse(file_.bytes_left() - claimed, " bytes follow the last tensor");
  }

  input_file file_;
  std::uint64_t start_;
  safetensors_header header_;
};

inline void write_safetensors(const std::filesystem::path& path, const std::vector<named_tensor>& tensors,
                              const std::map<std::string, std::string>& metadata) {
  output_file file("save_safetensors", path);
  require_distinct_names(file, tensors);
  safetensors_header header{{}, {}, metadata};
  for (const named_tensor& each : tensors) {
    const view& elements = elements_of(each);
    const auto type = static_cast<std::size_t>(elements.type);
    if (each.name() == safetensors_metadata_key)
      file.refuse("the format reserves the name '", each.name(), "'");
    if (type >= safetensors_types.size())
      named_file(file, each.name()).refuse("the format has no ", facts(elements.type).name);
    header.names.push_back(each.name());
    header.entries.push_back(
        {std::string(safetensors_types[type]), {elements.extents.begin(), elements.extents.end()}, 0, 0});
  }
  // With the widest elements first, each tensor is aligned for a reader that maps the file.
  const std::vector<std::size_t> order =
      places_by(tensors.size(), [&](std::size_t i) { return -elements_of(tensors[i]).element_bytes(); });
  std::int64_t reached = 0;
  for (const std::size_t i : order) {
    header.entries[i].begin = reached;
    header.entries[i].end = reached += static_cast<std::int64_t>(elements_of(tensors[i]).bytes());
  }
  file.write(header_text(file, header));
  for (const std::size_t i : order) {
    const view& elements = elements_of(tensors[i]);
    written_elements(elements, elements.type, swaps_safetensors).write_to(file);
  }
  file.commit();
}

}  // namespace vkx::detail
