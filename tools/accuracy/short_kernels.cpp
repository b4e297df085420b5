#include "tools/accuracy/device_kernels.hpp"

accuracy::kernel_set accuracy::float16_kernels() { return device_kernels<vkx::float16>(float16_format); }
accuracy::kernel_set accuracy::bfloat16_kernels() { return device_kernels<vkx::bfloat16>(bfloat16_format); }
