#include <iostream>
#include <vkx/vkx.hpp>

vkx::tensor<float> scale(const vkx::tensor<float>& x, float factor);

int main() {
#if defined(USES_cpu) || defined(VKX_NO_VULKAN)
  const std::vector devices{vkx::cpu()};
#else
  const std::vector devices{vkx::cpu(), vkx::vulkan()};
#endif
  for (const vkx::device& dev : devices) {
    const auto x = vkx::arange<float>(0, 100, 1, dev);
    const vkx::tensor<float> y = scale(x, 2) * 3.0F;
    std::cout << dev.name() << ": " << y.slice(-1).item() << '\n';
    if (y.to_vector() != vkx::arange<float>(0, 600, 6, dev).to_vector()) return 1;
  }
  return 0;
}
