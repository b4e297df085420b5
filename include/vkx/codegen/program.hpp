// The code for one element, in SSA form. Equal values are merged as they are added.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vkx/core/dtype.hpp"
#include "vkx/lanes/lane.hpp"

namespace vkx::detail {

/// An index into `program::code`.
using value_id = std::int32_t;

struct instruction {
  enum class form : std::uint16_t {
    operation,  ///< `op` of the operands.
    constant,   ///< The bits in `literal`.
    input,      ///< Word `literal % 4` of the element of input `literal / 4`.
    scalar,     ///< Word `literal` of the scalar arguments.
    join,       ///< A 64-bit value from two words.
    half,       ///< Word `literal` of a 64-bit value.
    branch,     ///< The second operand, or where the first holds, the third, which is computed only there.
  };

  form what;
  dtype type;
  primitive op = primitive::add;
  std::array<value_id, 3> operands = {-1, -1, -1};
  std::uint64_t literal = 0;

  friend bool operator==(const instruction&, const instruction&) = default;
};
static_assert(std::has_unique_object_representations_v<instruction>, "instructions are hashed as bytes");

template <class T>
std::string_view bytes_of(const T* first, std::size_t count) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

class program {
 public:
  std::vector<instruction> code;
  std::vector<std::vector<value_id>> outputs;  ///< The words of each output's element.
  std::vector<std::uint32_t> scalar_words;     ///< The launch's scalars, then those met inside `map`.

  VKX_OUTLINE value_id add(const instruction& step) {
    const auto [found, is_new] = known_.try_emplace(step, static_cast<value_id>(code.size()));
    if (is_new) code.push_back(step);
    return found->second;
  }

  const instruction& operator[](value_id id) const { return code[static_cast<std::size_t>(id)]; }

  bool uses(dtype type) const {
    for (const instruction& step : code) {
      if (step.type == type) return true;
    }
    return false;
  }
  bool uses_int64() const { return uses(dtype::int64) || uses(dtype::uint64); }

 private:
  struct hash {
    std::size_t operator()(const instruction& step) const {
      return std::hash<std::string_view>{}(bytes_of(&step, 1));
    }
  };
  std::unordered_map<instruction, value_id, hash> known_;
};

}  // namespace vkx::detail
