// A libFuzzer target for the Matrix Market reader.
#include "tools/fuzz/fuzz.hpp"

namespace {

template <class T>
void check(const std::uint8_t* bytes, std::size_t size) {
  fuzz::check(
      bytes, size, [] { return vkx::load_matrix_market<T>(fuzz::path(), vkx::cpu()); },
      [](const vkx::coo<T>& matrix) { vkx::save_matrix_market(fuzz::path(), matrix); },
      [](const vkx::coo<T>& a, const vkx::coo<T>& b) {
        return a.shape() == b.shape() && fuzz::same_values(a.indices(), b.indices()) &&
               fuzz::same_values(a.values(), b.values());
      });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  check<std::complex<float>>(bytes, size);
  check<std::int64_t>(bytes, size);
  check<vkx::float16>(bytes, size);
  return 0;
}
