// Reads and writes the elements of a .npy file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "vkx/core/axis_map.hpp"
#include "vkx/io/npy_file.hpp"
#include "vkx/io/npy_header.hpp"
#include "vkx/io/wide_value.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// Elements pass through a buffer of this many, so that converting them needs no second copy of the data.
inline constexpr std::int64_t npy_chunk = 8192;

/// Reads `count` elements in the file's type and the host's byte order.
inline void read_npy_chunk(input_file& file, const npy_header& header, std::int64_t count, std::byte* to) {
  const dtype stored = npy_dtype(header.type);
  std::byte* const end = to + count * facts(stored).bytes;
  file.read(to, static_cast<std::size_t>(end - to));
  const int part_bytes = facts(real_dtype(stored)).bytes;
  if (header.is_swapped) {
    for (std::byte* part = to; part != end; part += part_bytes) std::reverse(part, part + part_bytes);
  }
  if (header.type != dtype::bfloat16) return;
  for (const std::byte* part = to; part != end; part += part_bytes) {
    if ((read_unaligned<std::uint32_t>(part) & 0xffff) != 0) {
      file.refuse("the header says bfloat16, but a value has more digits than that holds");
    }
  }
}

inline void read_npy_elements(input_file& file, const npy_header& header, const load_request& request,
                              const view& to) {
  const dtype stored = npy_dtype(header.type);
  // Any byte but 0 is a true bool in a file, but only 1 is in memory.
  if (stored == to.type && stored != dtype::boolean)
    return read_npy_chunk(file, header, to.size, to.host_address());
  small_vector<std::byte> buffer(static_cast<std::size_t>(npy_chunk * facts(stored).bytes));
  for (std::int64_t done = 0; done < to.size; done += npy_chunk) {
    const std::int64_t count = std::min(npy_chunk, to.size - done);
    read_npy_chunk(file, header, count, buffer.data());
    request.cast(stored, buffer.data(), count, to.host_address() + done * to.element_bytes());
  }
}

VKX_DEFINITION view read_npy(const std::filesystem::path& path, const load_request& request,
                             const device& target) {
  input_file file("load_npy", path);
  const npy_header header = read_npy_header(file);
  if (!request.accepts_loss && !is_lossless(header.type, request.type)) {
    file.refuse("the file holds ", facts(header.type).name, ", which does not convert to ",
                facts(request.type).name, " without loss; to convert it as cast<T> would, call ",
                "load_npy<T>(path, dev, vkx::convert)");
  }
  shape extents = header.extents;
  if (header.is_column_major) std::reverse(extents.begin(), extents.end());
  view loaded = allocate_view(checked_domain("load_npy", extents, cpu()), request.type);
  read_npy_elements(file, header, request, loaded);

  // NumPy can save several arrays in a row. Anything else after the elements means that the header is wrong.
  const std::uint64_t spare = file.bytes_left();
  if (spare > 0 && (spare < npy_magic.size() || file.read_text(npy_magic.size(), "the magic") != npy_magic)) {
    file.refuse(spare, " bytes follow the elements of shape ", header.extents);
  }
  if (header.is_column_major)
    loaded = dense_copy(backend_of(cpu()), mapped_view(loaded, transpose_map(extents)));
  return moved_to(loaded, target);
}

VKX_DEFINITION void write_npy(const std::filesystem::path& path, const view& source) {
  view values = moved_to(source, cpu());
  if (!values.is_dense()) values = dense_copy(backend_of(cpu()), values);
  output_file file("save_npy", path);
  write_npy_header(file, values.type, values.extents);
  if (values.type == dtype::bfloat16) {
    const auto* const first = reinterpret_cast<const bfloat16*>(values.host_address());
    small_vector<float> widened;
    for (std::int64_t done = 0; done < values.size; done += npy_chunk) {
      widened.resize(static_cast<std::size_t>(std::min(npy_chunk, values.size - done)));
      std::copy_n(first + done, widened.size(), widened.data());
      file.write(widened.data(), widened.size() * sizeof(float));
    }
  } else if (values.size > 0) {
    file.write(values.host_address(), values.bytes());
  }
  file.commit();
}

}  // namespace vkx::detail
