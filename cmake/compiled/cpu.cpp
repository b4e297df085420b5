// The CPU back end of vkx::compiled, and all that shares its inner loops.
#include "vkx/graph/compute.ipp"
#include "vkx/graph/primitive.ipp"
#include "vkx/primitives/gather.ipp"
#include "vkx/primitives/reduce.ipp"
#include "vkx/primitives/scatter.ipp"
#include "vkx/runtime/devices.ipp"
#include "vkx/runtime/execute.ipp"
