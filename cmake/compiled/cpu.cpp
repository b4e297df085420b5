// The CPU back end of vkx::compiled, and all that shares its inner loops.
#include "vkx/autodiff/backward_pass.ipp"
#include "vkx/autodiff/sum_by_index.ipp"
#include "vkx/expr/gathered_views.ipp"
#include "vkx/expr/run_fold.ipp"
#include "vkx/runtime/devices.ipp"
#include "vkx/runtime/execute.ipp"
