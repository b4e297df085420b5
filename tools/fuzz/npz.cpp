// A libFuzzer target for the .npz reader.
#include <vkx/npz.hpp>

#include "tools/fuzz/archive.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  fuzz::check_archive<vkx::npz_file>({bytes, bytes + size}, [](const std::vector<vkx::named_tensor>& all) {
    vkx::save_npz(fuzz::path(), all);
  });
  return 0;
}
