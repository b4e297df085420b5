// What a shader needs to say about floating point, but GLSL cannot: it is added to the compiled module.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "vkx/vulkan/float_controls.hpp"

namespace vkx::detail::vulkan {

using spirv = small_vector<std::uint32_t>;

/// A place in a module. An instruction's first word holds its length and its opcode.
struct spirv_cursor {
  enum opcode : std::uint32_t {
    extension = 10,
    extended_instruction = 12,
    entry_point = 15,
    execution_mode = 16,
    capability = 17,
    decorate = 71,
    float_to_unsigned = 109,
    float_to_signed = 110,
    signed_to_float = 111,
    unsigned_to_float = 112,
    float_to_float = 115,
  };

  static constexpr std::uint32_t no_contraction = 42;

  static constexpr std::uint32_t first_word(opcode op, std::uint32_t words) { return words << 16 | op; }

  explicit spirv_cursor(spirv& module) : at(module.begin() + 5) {}  // after the header

  bool is(opcode op) const { return (*at & 0xffffU) == op; }
  bool is_fma() const {
    constexpr std::uint32_t fma = 50;  // in GLSL.std.450, the only set that these shaders import
    return is(extended_instruction) && at[4] == fma;
  }
  bool is_float_conversion() const {
    return is(float_to_unsigned) || is(float_to_signed) || is(signed_to_float) || is(unsigned_to_float) ||
           is(float_to_float);
  }
  void advance() { at += *at >> 16; }
  void advance_to(opcode op) {
    while (!is(op)) advance();
  }

  std::uint32_t* at;
};

inline void append_words(spirv& to, std::initializer_list<std::uint32_t> words) {
  to.append(words.begin(), words.size());
}

VKX_COLD void insert_words(spirv& module, const spirv_cursor& place, const spirv& words) {
  spirv longer(module.data(), static_cast<std::size_t>(place.at - module.begin()));
  longer.append(words.data(), words.size());
  longer.append(place.at, static_cast<std::size_t>(module.end() - place.at));
  module = std::move(longer);
}

/// glslang applies `precise` to operators, but not to `fma` or conversions. Mesa may then split an `fma` and
/// reassociate the parts, or drop a conversion to a narrower type and back, with the rounding that it does.
VKX_COLD void complete_precise(spirv& module) {
  spirv decorations;
  for (spirv_cursor next(module); next.at != module.end(); next.advance()) {
    if (next.is_fma() || next.is_float_conversion()) {
      append_words(decorations, {spirv_cursor::first_word(spirv_cursor::decorate, 3), next.at[2],
                                 spirv_cursor::no_contraction});
    }
  }
  spirv_cursor annotations(module);
  annotations.advance_to(spirv_cursor::decorate);  // every binding has some
  insert_words(module, annotations, decorations);
}

/// For a driver that keeps each statement's rounding without being told.
VKX_COLD void drop_precise(spirv& module) {
  spirv_cursor next(module);
  spirv kept(module.data(), static_cast<std::size_t>(next.at - module.begin()));
  for (; next.at != module.end(); next.advance()) {
    if (!next.is(spirv_cursor::decorate) || next.at[2] != spirv_cursor::no_contraction)
      kept.append(next.at, *next.at >> 16);
  }
  module = std::move(kept);
}

/// Asks the driver to keep NaN, infinities, signed zeros and subnormals, and to round to nearest, as `widths`
/// say.
VKX_COLD void request_float_controls(spirv& module, array_ref<const float_controls> widths) {
  using cursor = spirv_cursor;
  struct feature {
    bool float_controls::*is_offered;
    std::uint32_t capability;
    std::uint32_t mode;
  };
  constexpr std::array<feature, 3> features{{{&float_controls::preserves_special_values, 4466, 4461},
                                             {&float_controls::rounds_to_even, 4467, 4462},
                                             {&float_controls::preserves_subnormals, 4464, 4459}}};
  cursor entry(module);
  entry.advance_to(cursor::entry_point);
  const std::uint32_t main_id = entry.at[2];

  spirv declarations;
  spirv modes;
  constexpr std::uint32_t set_mode = cursor::first_word(cursor::execution_mode, 4);
  for (const auto [is_offered, capability, mode] : features) {
    const std::size_t before = modes.size();
    for (const float_controls& width : widths) {
      if (width.*is_offered)
        append_words(modes, {set_mode, main_id, mode, static_cast<std::uint32_t>(width.bits)});
    }
    if (modes.size() > before)
      append_words(declarations, {cursor::first_word(cursor::capability, 2), capability});
  }
  if (modes.empty()) return;
  std::array<std::uint32_t, 7> extension{cursor::first_word(cursor::extension, 7)};
  std::memcpy(&extension[1], "SPV_KHR_float_controls", sizeof "SPV_KHR_float_controls");
  declarations.append(extension.data(), extension.size());

  entry.advance();
  insert_words(module, entry, modes);
  cursor preamble(module);
  while (preamble.is(cursor::capability)) preamble.advance();
  insert_words(module, preamble, declarations);
}

}  // namespace vkx::detail::vulkan
