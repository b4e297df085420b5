// Each part goes through a buffer on the host, where its bytes are put in order and its type is converted.
#pragma once

#include <algorithm>

#include "vkx/core/axis_map.hpp"
#include "vkx/io/stored_array.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

inline constexpr std::int64_t elements_per_part = 1 << 18;

/// The first `count` elements' worth of `buffer`.
inline array_ref<std::byte> room_for(std::int64_t count, dtype type, small_vector<std::byte>& buffer) {
  buffer.resize(static_cast<std::size_t>(count * facts(type).bytes));
  return buffer;
}

inline void swap_bytes(array_ref<std::byte> elements, dtype type) {
  const int each = facts(real_dtype(type)).bytes;
  for (std::byte* part = elements.begin(); part != elements.end(); part += each)
    std::reverse(part, part + each);
}

/// Reads elements in the file's type and the host's byte order.
inline void read_part(byte_source& file, const stored_array& stored, array_ref<std::byte> to) {
  file.read(to.data(), to.size());
  if (stored.is_swapped) swap_bytes(to, stored.written_as);
  // Any byte but 0 is a true bool in a file, but only 1 is in memory.
  if (stored.type == dtype::boolean) {
    for (std::byte& each : to) each = static_cast<std::byte>(each != std::byte{0});
  }
  for (std::size_t at = 0; stored.type != stored.written_as && at < to.size(); at += sizeof(float)) {
    if ((read_unaligned<std::uint32_t>(&to[at]) & 0xffff) != 0)
      file.refuse("the header says bfloat16, but a value has more digits than that holds");
  }
}

inline void read_in_parts(byte_source& file, const stored_array& stored, const load_request& request,
                          const view& to) {
  small_vector<std::byte> as_written;
  small_vector<std::byte> on_the_way;
  const bool is_on_host = to.device.is_cpu();
  for (std::int64_t done = 0; done < to.size; done += elements_per_part) {
    const std::int64_t count = std::min(elements_per_part, to.size - done);
    const auto start = static_cast<std::size_t>(done * to.element_bytes());
    const array_ref<std::byte> part =
        is_on_host
            ? array_ref(to.host_address() + start, static_cast<std::size_t>(count * to.element_bytes()))
            : room_for(count, to.type, on_the_way);
    if (stored.written_as == to.type) {
      read_part(file, stored, part);
    } else {
      read_part(file, stored, room_for(count, stored.written_as, as_written));
      request.cast(stored.written_as, as_written.data(), count, part.data());
    }
    if (!is_on_host) backend_of(to.device).upload(*to.memory, start, part);
  }
}

VKX_DEFINITION std::uint64_t stored_array::bytes(const named_file& file) const try {
  return static_cast<std::uint64_t>(checked_size("shape", extents) * facts(written_as).bytes);
} catch (const shape_error& problem) {
  file.refuse(problem.what());
}

VKX_DEFINITION void require_conversion(const named_file& file, const stored_array& stored,
                                       const load_request& request) {
  if (!request.accepts_loss && !is_lossless(stored.type, request.type)) {
    file.refuse("the file holds ", facts(stored.type).name, ", which does not convert to ",
                facts(request.type).name, " without loss; to convert it as cast<T> would, call ",
                request.lossy_call);
  }
}

VKX_DEFINITION view read_elements(byte_source& file, const stored_array& stored, const load_request& request,
                                  const device& target) {
  shape extents = stored.extents;
  if (stored.is_column_major) std::reverse(extents.begin(), extents.end());
  view loaded = allocate_view(checked_domain("load", extents, target), request.type);
  read_in_parts(file, stored, request, loaded);
  if (!stored.is_column_major) return loaded;
  return dense_copy(backend_of(target), mapped_view(loaded, transpose_map(extents)));
}

VKX_DEFINITION written_elements::written_elements(const view& source, dtype written_as, bool is_swapped)
    : source_(source.is_dense() ? source : dense_copy(backend_of(source.device), source)),
      written_as_(written_as),
      is_swapped_(is_swapped) {}

VKX_DEFINITION array_ref<const std::byte> written_elements::next() {
  const std::int64_t count = std::min(elements_per_part, source_.size - done_);
  if (count == 0) return {};
  array_ref<std::byte> part = room_for(count, source_.type, fetched_);
  const auto start = static_cast<std::size_t>((source_.offset + done_) * source_.element_bytes());
  backend_of(source_.device).download(*source_.memory, start, part);
  done_ += count;
  if (written_as_ != source_.type) {
    part = room_for(count, written_as_, widened_);
    std::copy_n(reinterpret_cast<const bfloat16*>(fetched_.data()), count,
                reinterpret_cast<float*>(part.data()));
  }
  if (is_swapped_) swap_bytes(part, written_as_);
  return part;
}

VKX_DEFINITION void written_elements::write_to(output_file& file) {
  for (auto part = next(); !part.empty(); part = next()) file.write(part.data(), part.size());
}

}  // namespace vkx::detail
