// The GLSL of a gather: a function from the offsets of four indices to what they add to an input's offsets.
#pragma once

#include <string>

#include "vkx/codegen/glsl_function.hpp"
#include "vkx/core/bad_index.hpp"
#include "vkx/core/view.hpp"

namespace vkx::detail::glsl_text {

/// Indices are pairs of words, so they need no 64-bit feature. A bad one is reported, and reads place 0.
VKX_COLD std::string index_check(int report_binding) {
  return fill(R"(
layout(binding = $binding) buffer BadIndex { uint what, extent; uvec2 index; } bad_index;
uvec2 sign_extended(uint word, int bits) {
  int index = bitfieldExtract(int(word), 0, bits);
  return uvec2(index, index >> 31);
}
void report_unfinished_loop() { atomicCompSwap(bad_index.what, 0u, ${unfinished}u); }
int checked_place(uvec2 index, bool is_signed, uint extent) {
  bool is_from_end = is_signed && index.y == ~0u && int(index.x) < 0;
  uint place = is_from_end ? index.x + extent : index.x;
  if ((is_from_end || index.y == 0) && place < extent) return int(place);
  if (atomicCompSwap(bad_index.what, 0u, is_signed ? ${signed}u : ${unsigned}u) == 0) {
    bad_index.extent = extent;
    bad_index.index = index;
  }
  return 0;
}
)",
              {{"binding", report_binding},
               {"unfinished", static_cast<int>(bad_index_report::found::unfinished_loop)},
               {"signed", static_cast<int>(bad_index_report::found::signed_index)},
               {"unsigned", static_cast<int>(bad_index_report::found::unsigned_index)}});
}

/// `operand` has the indices. The arguments from `axis` on are the gather's extent and stride.
VKX_COLD std::string gather_function(const gather_term& path, int operand, int axis) {
  if (path.wraps()) {
    return fill(
        "ivec4 gather$k(ivec4 at, int last) { return at >> 31 & int(argument($axis) * argument($axis + 1)); "
        "}\n",
        {{"k", operand}, {"axis", axis}});
  }
  const dtype_facts& type = facts(path.indices.type);
  const char* const widened = type.bytes == 8  ? "x"
                              : type.is_signed ? "sign_extended(x, $bits)"
                                               : "uvec2(x, 0)";
  return fill(
      R"(int gather_one$k($word x) { return checked_place($index, $is_signed, argument($axis)) * int(argument($axis + 1)); }
ivec4 gather$k(ivec4 at, int last) {
  $word x[4] = load$k(at);
  int first = gather_one$k(x[0]);
  if (access$k == repeated) return ivec4(first);
  return ivec4(first, gather_one$k(last > 0 ? x[1] : x[0]), gather_one$k(last > 1 ? x[2] : x[0]),
               gather_one$k(last > 2 ? x[3] : x[0]));
}
)",
      {{"k", operand},
       {"word", words_type(type.bytes)},
       {"index", fill(widened, {{"bits", 8 * type.bytes}})},
       {"is_signed", type.is_signed ? "true" : "false"},
       {"axis", axis}});
}

}  // namespace vkx::detail::glsl_text
