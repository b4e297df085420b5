// All of vkx.
#pragma once

// <windows.h> makes macros of these unless NOMINMAX is defined.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "vkx/autodiff/grad.hpp"
#include "vkx/expr/creation.hpp"
#include "vkx/expr/eval.hpp"
#include "vkx/expr/glsl.hpp"
#include "vkx/expr/indexing.hpp"
#include "vkx/expr/joining.hpp"
#include "vkx/expr/lazy.hpp"
#include "vkx/expr/map.hpp"
#include "vkx/expr/nonzero.hpp"
#include "vkx/expr/random.hpp"
#include "vkx/expr/rearranging.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/expr/scans.hpp"
#include "vkx/expr/scatter.hpp"
#include "vkx/expr/sequences.hpp"
#include "vkx/expr/sorting.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/expr/triangles.hpp"
#include "vkx/factorisations/factorisations.hpp"
#include "vkx/fft/fft.hpp"
#include "vkx/io/matrix_market.hpp"
#include "vkx/io/npy.hpp"
#include "vkx/io/print.hpp"
#include "vkx/linalg/linalg.hpp"
#include "vkx/ops/all.hpp"
#include "vkx/products/conv.hpp"
#include "vkx/products/einsum.hpp"
#include "vkx/products/matmul.hpp"
#include "vkx/runtime/devices.hpp"
#include "vkx/sparse/sparse.hpp"
#include "vkx/version.hpp"

// The file that compiles the definitions for a program compiles those of <vkx/vulkan/interop.hpp> too.
#if defined(VKX_IMPLEMENTATION) && !defined(VKX_NO_VULKAN)
#include "vkx/vulkan/adopted_backend.hpp"
#endif

#pragma pop_macro("max")
#pragma pop_macro("min")
