#include "tools/accuracy/device_kernels.hpp"

accuracy::kernel_set accuracy::float_kernels() { return device_kernels<float>(float_format); }
accuracy::kernel_set accuracy::double_kernels() { return device_kernels<double>(double_format); }
