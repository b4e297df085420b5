// A libFuzzer target for the .npy reader.
#include "tools/fuzz/fuzz.hpp"

namespace {

template <class T, class... Options>
void check(const std::uint8_t* bytes, std::size_t size, Options... options) {
  fuzz::check(
      bytes, size, [&] { return vkx::load_npy<T>(fuzz::path(), vkx::cpu(), options...); },
      [](const vkx::tensor<T>& values) { vkx::save_npy(fuzz::path(), values); }, fuzz::same_values<T>);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  check<std::complex<double>>(bytes, size);
  check<std::int16_t>(bytes, size, vkx::convert);
  check<vkx::bfloat16>(bytes, size, vkx::convert);
  return 0;
}
