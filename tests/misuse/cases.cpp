// Programs that must not compile. CMakeLists.txt picks one by its macro, and checks the reason given.
#include <vkx/vkx.hpp>

int main() {
  const vkx::tensor<float> x = {1, 2};
#if defined(wrong_element_type)
  const auto refused = x << 1;
#elif defined(uint64_with_signed)
  const auto refused = vkx::cast<std::uint64_t>(x) + vkx::cast<std::int8_t>(x);
#elif defined(assignment_changes_type)
  x.assign(vkx::cast<double>(x));
#elif defined(if_inside_map)
  const auto refused = vkx::map([](auto value) { return value > 0 ? value : -value; }, x);
#elif defined(tensor_inside_map)
  const auto refused = vkx::map([&](auto value) { return value + x; }, x);
#endif
}
