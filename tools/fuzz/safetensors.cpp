// A libFuzzer target for the safetensors reader. The input lacks the header's length, which would seldom be
// right.
#include <vkx/safetensors.hpp>

#include "tools/fuzz/archive.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string given(bytes, bytes + size);
  fuzz::check_archive<vkx::safetensors_file>(
      vkx::detail::little_endian_text(given.rfind('}') + 1, 8) + given,
      [](const std::vector<vkx::named_tensor>& all) { vkx::save_safetensors(fuzz::path(), all); });
  return 0;
}
