// Built twice, as two modules that each have their own copy of vkx::compiled.
#include <vkx/vkx.hpp>

extern "C" const void* make_ones() {
  static const auto ones = vkx::ones<float>({4}, vkx::cpu());
  return &ones;
}

extern "C" float add_to_own(const void* other) {
  return vkx::sum(*static_cast<const vkx::tensor<float>*>(other) + vkx::ones<float>({4}, vkx::cpu())).item();
}
