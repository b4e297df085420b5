// This file's std::vector is not the library's.
#include <vkx/vkx.hpp>

int main() {
  const auto ones = vkx::ones<float>({2, 3}, vkx::cpu());
  return vkx::sum(vkx::concat({ones, ones})).item() == 12 ? 0 : 1;
}
