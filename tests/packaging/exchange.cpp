// The optional headers, with their own targets, and the version that the package says it has.
#include <string>
#include <vkx/dlpack.hpp>
#include <vkx/eigen.hpp>
#include <vkx/npz.hpp>
#include <vkx/safetensors.hpp>

int main(int count, char** words) {
  const std::string version = std::to_string(VKX_VERSION / 10000) + '.' +
                              std::to_string(VKX_VERSION / 100 % 100) + '.' +
                              std::to_string(VKX_VERSION % 100);
  Eigen::Vector2f pair(1, 2);
  vkx::save_npz("pair.npz", {{"pair", vkx::from_dlpack<float>(vkx::to_dlpack(vkx::borrow(pair)))}});
  vkx::save_safetensors("pair.safetensors",
                        {{"pair", vkx::npz_file("pair.npz").load<float>("pair", vkx::cpu())}});
  const auto back = vkx::safetensors_file("pair.safetensors").load<float>("pair", vkx::cpu());
  return count == 2 && version == words[1] && vkx::as_eigen(back) == pair ? 0 : 1;
}
