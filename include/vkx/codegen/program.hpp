// The code for one element, in SSA form. Equal values are merged as they are added.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "vkx/core/launch.hpp"
#include "vkx/core/shader_job.hpp"
#include "vkx/lanes/lane.hpp"

namespace vkx::detail {

struct instruction {
  enum class form : std::uint16_t {
    operation,   ///< `op` of the operands.
    constant,    ///< The bits in `literal`.
    input,       ///< Word `literal % 4` of the element of input `literal / 4`.
    scalar,      ///< Word `literal` of the scalar arguments.
    join,        ///< A 64-bit value from two words.
    half,        ///< Word `literal` of a 64-bit value.
    branch,      ///< The second operand, or where the first holds, the third, which is computed only there.
    variable,    ///< A name that a loop or one of a `procedure`'s statements declares.
    carry,       ///< A loop's variable, its first value, and its next.
    loop,        ///< While the first operand holds, and at most as often as the second says. It follows its
                 ///< `literal` carries.
    after_loop,  ///< What a loop leaves in a variable.
  };

  form what;
  dtype type;
  opcode op = opcode::add;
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
  explicit program(const shader_features& target) : device(target) {}

  shader_features device;
  small_vector<instruction> code;
  small_vector<small_vector<value_id>> outputs;    ///< The words of each output's element.
  small_vector<small_vector<value_id>> passed_on;  ///< The same for each place that a stage has written.
  small_vector<std::uint32_t> scalar_words;        ///< The launch's scalars, then those met inside `map`.

  std::int64_t repeated = 0;  ///< About how many instructions its loops may run, or 0 if it has none.

  VKX_OUTLINE value_id add(const instruction& step) {
    if (2 * code.size() >= slots_.size()) grow();
    value_id& known = slot_of(step);
    if (known == no_value) {
      known = static_cast<value_id>(code.size());
      code.push_back(step);
    }
    return known;
  }

  /// Once the trace is complete: gives equal scalar words one place, unless more than `most` would still be
  /// left.
  VKX_COLD void merge_equal_scalars(std::size_t most) {
    program distinct(device);
    small_vector<value_id> places;
    for (const std::uint32_t word : scalar_words)
      places.push_back(
          distinct.add({.what = instruction::form::constant, .type = dtype::uint32, .literal = word}));
    if (distinct.code.size() > most) return;
    program merged(device);
    for (const instruction& each : distinct.code)
      merged.scalar_words.push_back(static_cast<std::uint32_t>(each.literal));
    small_vector<value_id> ids;
    const auto renumber = [&](auto& values) {
      for (value_id& id : values) id = id == no_value ? id : ids[id];
    };
    for (instruction step : code) {
      if (step.what == instruction::form::scalar)
        step.literal = static_cast<std::uint64_t>(places[step.literal]);
      renumber(step.operands);
      ids.push_back(merged.add(step));
    }
    merged.repeated = repeated;
    merged.outputs = std::move(outputs);
    for (small_vector<value_id>& words : merged.outputs) renumber(words);
    *this = std::move(merged);
  }

  const instruction& operator[](value_id id) const { return code[static_cast<std::size_t>(id)]; }

  VKX_COLD shader_types types() const {
    shader_types used;
    for (const instruction& step : code) {
      used = used | shader_types{step.type == dtype::float64,
                                 step.type == dtype::int64 || step.type == dtype::uint64,
                                 step.op == opcode::from_float16 || step.op == opcode::to_float16};
    }
    return used;
  }

 private:
  static constexpr value_id no_value = -1;

  /// Field by field: they have just been stored, and a load that spans several would have to wait for them.
  static std::size_t hash_of(const instruction& step) {
    const auto at = [](auto field, int bit) { return static_cast<std::uint64_t>(field) << bit; };
    const std::uint64_t kind = at(step.op, 0) + at(step.type, 6) + at(step.what, 10);
    const std::uint64_t operands =
        at(step.operands[0], 13) + at(step.operands[1], 23) + at(step.operands[2], 33);
    return (kind + operands + step.literal + (step.literal >> 32)) * 0x9e3779b97f4a7c15 >> 40;
  }

  /// Where an equal instruction is listed, or where it would be.
  value_id& slot_of(const instruction& step) {
    for (std::size_t probe = hash_of(step);; ++probe) {
      value_id& slot = slots_[probe & (slots_.size() - 1)];
      if (slot == no_value || (*this)[slot] == step) return slot;
    }
  }

  VKX_OUTLINE void grow() {
    slots_ = small_vector<value_id>(std::max<std::size_t>(2 * slots_.size(), 512), no_value);
    code.reserve(slots_.size() / 2);
    for (value_id id = 0; id < std::ssize(code); ++id) slot_of((*this)[id]) = id;
  }

  // A hash table with no nodes to allocate, as `map` is traced at every evaluation.
  small_vector<value_id> slots_;
};

}  // namespace vkx::detail
