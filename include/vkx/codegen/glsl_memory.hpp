// The GLSL that moves elements between a buffer and an invocation, four at a time.
// It sees only bits, so it needs no 8-, 16- or 64-bit feature of the device.
#pragma once

#include <string>
#include <string_view>

#include "vkx/codegen/glsl_function.hpp"

namespace vkx::detail::glsl_text {

/// In each pattern, `k` is the operand's number.
struct element_access {
  std::string_view quad_type;  ///< The items of the array `quads$k`.
  std::string_view read_one;
  std::string_view write_one;
  std::string_view read_quad;
  std::string_view write_quad;
};

constexpr element_access access_for(int bytes) {
  constexpr std::string_view read_whole = "return singles$k[at];";
  constexpr std::string_view write_whole = "singles$k[at] = x;";
  switch (bytes) {
    // Other invocations own the rest of a narrow element's word, hence the atomics.
    case 1:
      return {
          "uint", "return singles$k[at >> 2] >> (at & 3) * 8 & 0xffu;",
          "atomicAnd(singles$k[at >> 2], ~(0xffu << (at & 3) * 8));\n"
          "  atomicOr(singles$k[at >> 2], (x & 0xffu) << (at & 3) * 8);",
          "uint q = quads$k[at >> 2]; return uint[4](q & 0xffu, q >> 8 & 0xffu, q >> 16 & 0xffu, q >> 24);",
          "quads$k[at >> 2] = x[0] & 0xffu | (x[1] & 0xffu) << 8 | (x[2] & 0xffu) << 16 | x[3] << 24;"};
    case 2:
      return {
          "uvec2", "return singles$k[at >> 1] >> (at & 1) * 16 & 0xffffu;",
          "atomicAnd(singles$k[at >> 1], ~(0xffffu << (at & 1) * 16));\n"
          "  atomicOr(singles$k[at >> 1], (x & 0xffffu) << (at & 1) * 16);",
          "uvec2 q = quads$k[at >> 2]; return uint[4](q.x & 0xffffu, q.x >> 16, q.y & 0xffffu, q.y >> 16);",
          "quads$k[at >> 2] = uvec2(x[0] & 0xffffu | x[1] << 16, x[2] & 0xffffu | x[3] << 16);"};
    case 4:
      return {"uvec4", read_whole, write_whole,
              "uvec4 q = quads$k[at >> 2]; return uint[4](q.x, q.y, q.z, q.w);",
              "quads$k[at >> 2] = uvec4(x[0], x[1], x[2], x[3]);"};
    case 8:
      return {
          "uvec4", read_whole, write_whole,
          "uvec4 q = quads$k[at >> 1], r = quads$k[(at >> 1) + 1]; return uvec2[4](q.xy, q.zw, r.xy, r.zw);",
          "quads$k[at >> 1] = uvec4(x[0], x[1]); quads$k[(at >> 1) + 1] = uvec4(x[2], x[3]);"};
    default:
      return {"uvec4", read_whole, write_whole,
              "return uvec4[4](quads$k[at], quads$k[at + 1], quads$k[at + 2], quads$k[at + 3]);",
              "quads$k[at] = x[0]; quads$k[at + 1] = x[1]; quads$k[at + 2] = x[2]; quads$k[at + 3] = x[3];"};
  }
}

/// `qualifier` is "readonly " or nothing.
VKX_COLD std::string buffer_declarations(int operand, int binding, int bytes, std::string_view qualifier) {
  return fill(R"(layout(binding = $binding) ${access}buffer Singles$k { $word singles$k[]; };
layout(binding = $binding) ${access}buffer Quads$k { $quad quads$k[]; };
)",
              {{"k", operand},
               {"binding", binding},
               {"access", qualifier},
               {"word", words_type(bytes)},
               {"quad", access_for(bytes).quad_type}});
}

/// `at` has the offsets of four elements. Past the end of a row, an aligned read stays within the binding.
/// It has one exit: with early returns, SwiftShader took minutes to compile a shader of 40 operands.
VKX_COLD std::string load_function(int operand, int bytes, std::string_view read_one,
                                   std::string_view read_quad) {
  return fill(R"($word load_one$k(int at) { $read_one }
$word[4] load_quad$k(int at) { $read_quad }
$word[4] load$k(ivec4 at) {
  $word x[4];
  if (access$k == aligned) {
    x = load_quad$k(at.x);
  } else {
    x[0] = x[1] = x[2] = x[3] = load_one$k(at.x);
    if (access$k != repeated) x = $word[4](x[0], load_one$k(at.y), load_one$k(at.z), load_one$k(at.w));
  }
  return x;
}
)",
              {{"k", operand},
               {"word", words_type(bytes)},
               {"read_one", fill(read_one, {{"k", operand}})},
               {"read_quad", fill(read_quad, {{"k", operand}})}});
}

VKX_COLD std::string buffer_load(int operand, int bytes) {
  return load_function(operand, bytes, access_for(bytes).read_one, access_for(bytes).read_quad);
}

/// An element that is its own offset: `at` added to the 64-bit argument at `base`.
VKX_COLD std::string position_load(int operand, int base) {
  return load_function(
      operand, 8,
      fill("uint carry, low = uaddCarry(argument($base), at, carry); return uvec2(low, argument($base + 1) + "
           "carry);",
           {{"base", base}}),
      "return uvec2[4](load_one$k(at), load_one$k(at + 1), load_one$k(at + 2), load_one$k(at + 3));");
}

VKX_COLD std::string buffer_store(int operand, int bytes) {
  const element_access how = access_for(bytes);
  return fill(R"(void store_one$k(int at, $word x) {
  $write_one
}
void store$k(int at, int stride, int last, $word x[4]) {
  if (access$k == aligned && last == 3) {
    $write_quad
  } else {
    store_one$k(at, x[0]);
    if (last > 0) store_one$k(at + stride, x[1]);
    if (last > 1) store_one$k(at + 2 * stride, x[2]);
    if (last > 2) store_one$k(at + 3 * stride, x[3]);
  }
}
)",
              {{"k", operand},
               {"word", words_type(bytes)},
               {"write_one", fill(how.write_one, {{"k", operand}})},
               {"write_quad", fill(how.write_quad, {{"k", operand}})}});
}

}  // namespace vkx::detail::glsl_text
