// VKX_NO_VULKAN holds even where the library that is linked has Vulkan.
#include <vkx/vkx.hpp>

int main() { return vkx::devices().size() == 1 && vkx::devices().front().is_cpu() ? 0 : 1; }
