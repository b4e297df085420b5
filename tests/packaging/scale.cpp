#if defined(USES_pch) && !defined(VKX_ISA)
#error "vkx::pch must have included vkx already"
#endif

#include <vkx/vkx.hpp>

#if (defined(USES_cpu) || defined(USES_compiled)) && (defined(VULKAN_CORE_H_) || defined(SHADERC_SHADERC_H_))
#error "this target must keep Vulkan-Hpp and shaderc out of the user's files"
#endif

vkx::tensor<float> scale(const vkx::tensor<float>& x, float factor) { return x * factor; }
