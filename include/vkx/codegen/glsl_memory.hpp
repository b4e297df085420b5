// The GLSL that moves elements between a buffer and an invocation, four at a time.
// It sees only bits, so it needs no optional feature of the device.
#pragma once

#include <string>
#include <string_view>

#include "vkx/codegen/glsl_function.hpp"

namespace vkx::detail::glsl_text {

/// In each pattern, `k` is the operand's number.
struct element_access {
  std::string_view item_type;  ///< That of its array: `singles$k` or `quads$k`.
  std::string_view read;
  std::string_view write;
};

VKX_COLD element_access single_access(int bytes, const shader_features& device) {
  if (bytes >= 4) return {words_type(bytes), "return singles$k[at];", "singles$k[at] = x;"};
  if (device.stores(bytes)) {
    return {bytes == 1 ? "uint8_t" : "uint16_t", "return uint(singles$k[at]);",
            bytes == 1 ? "singles$k[at] = uint8_t(x);" : "singles$k[at] = uint16_t(x);"};
  }
  // Other invocations own the rest of the word, hence the atomics.
  if (bytes == 1) {
    return {"uint", "return singles$k[at >> 2] >> (at & 3) * 8 & 0xffu;",
            "atomicAnd(singles$k[at >> 2], ~(0xffu << (at & 3) * 8));\n"
            "  atomicOr(singles$k[at >> 2], (x & 0xffu) << (at & 3) * 8);"};
  }
  return {"uint", "return singles$k[at >> 1] >> (at & 1) * 16 & 0xffffu;",
          "atomicAnd(singles$k[at >> 1], ~(0xffffu << (at & 1) * 16));\n"
          "  atomicOr(singles$k[at >> 1], (x & 0xffffu) << (at & 1) * 16);"};
}

/// Of quad number `n`.
constexpr element_access quad_access(int bytes) {
  switch (bytes) {
    case 1:
      return {"uint",
              "uint q = quads$k[n]; return uint[4](q & 0xffu, q >> 8 & 0xffu, q >> 16 & 0xffu, q >> 24);",
              "quads$k[n] = x[0] & 0xffu | (x[1] & 0xffu) << 8 | (x[2] & 0xffu) << 16 | x[3] << 24;"};
    case 2:
      return {"uvec2",
              "uvec2 q = quads$k[n]; return uint[4](q.x & 0xffffu, q.x >> 16, q.y & 0xffffu, q.y >> 16);",
              "quads$k[n] = uvec2(x[0] & 0xffffu | x[1] << 16, x[2] & 0xffffu | x[3] << 16);"};
    case 4:
      return {"uvec4", "uvec4 q = quads$k[n]; return uint[4](q.x, q.y, q.z, q.w);",
              "quads$k[n] = uvec4(x[0], x[1], x[2], x[3]);"};
    case 8:
      return {"uvec4",
              "uvec4 q = quads$k[2 * n], r = quads$k[2 * n + 1]; return uvec2[4](q.xy, q.zw, r.xy, r.zw);",
              "quads$k[2 * n] = uvec4(x[0], x[1]); quads$k[2 * n + 1] = uvec4(x[2], x[3]);"};
    default:
      return {"uvec4",
              "return uvec4[4](quads$k[4 * n], quads$k[4 * n + 1], quads$k[4 * n + 2], quads$k[4 * n + 3]);",
              "quads$k[4 * n] = x[0]; quads$k[4 * n + 1] = x[1]; quads$k[4 * n + 2] = x[2]; quads$k[4 * n + "
              "3] = x[3];"};
  }
}

/// `qualifier` is "readonly " or nothing.
VKX_COLD std::string buffer_declarations(int operand, int binding, int bytes, std::string_view qualifier,
                                         const shader_features& device) {
  return fill(R"(layout(binding = $binding) ${access}buffer Singles$k { $single singles$k[]; };
layout(binding = $binding) ${access}buffer Quads$k { $quad quads$k[]; };
)",
              {{"k", operand},
               {"binding", binding},
               {"access", qualifier},
               {"single", single_access(bytes, device).item_type},
               {"quad", quad_access(bytes).item_type}});
}

/// `at` has the offsets of four elements. Past the end of a row, an aligned read stays within the binding.
/// It has one exit: with early returns, SwiftShader took minutes to compile a shader of 40 operands.
VKX_COLD std::string load_function(int operand, int bytes, std::string_view read_one,
                                   std::string_view read_quad) {
  return fill(R"($word load_one$k(int at) { $read_one }
$word[4] load_quad$k(int at) { int n = quad_at(at); $read_quad }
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

VKX_COLD std::string buffer_load(int operand, int bytes, const shader_features& device) {
  return load_function(operand, bytes, single_access(bytes, device).read, quad_access(bytes).read);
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

VKX_COLD std::string buffer_store(int operand, int bytes, const shader_features& device) {
  return fill(R"(void store_one$k(int at, $word x) {
  $write_one
}
void store$k(int at, int stride, int last, $word x[4]) {
  if (last == 3 && (access$k == aligned || skewed && stride == 1 && (at & 3) == 0)) {
    int n = access$k == aligned ? quad_at(at) : at >> 2;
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
               {"write_one", fill(single_access(bytes, device).write, {{"k", operand}})},
               {"write_quad", fill(quad_access(bytes).write, {{"k", operand}})}});
}

}  // namespace vkx::detail::glsl_text
