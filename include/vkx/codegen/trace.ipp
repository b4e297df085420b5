// Adds the instructions for what tracing lanes do.
#pragma once

#include <algorithm>
#include <utility>

#include "vkx/codegen/program.hpp"
#include "vkx/codegen/trace.hpp"

namespace vkx::detail {

inline thread_local program* recording = nullptr;

constexpr bool has_two_words(dtype type) { return facts(type).bytes == 8; }

inline value_id record_word(instruction::form what, std::uint64_t word, value_id whole = -1) {
  return recording->add({.what = what, .type = dtype::uint32, .operands = {whole, -1, -1}, .literal = word});
}

/// A value from its bits. Where an earlier stage took a value apart for those, it is that value.
VKX_OUTLINE value_id from_words(dtype type, value_id low, value_id high) {
  using form = instruction::form;
  const instruction step = (*recording)[low];
  const bool was_taken_apart =
      step.what == form::half || (step.what == form::operation && step.op == opcode::reinterpret);
  if (was_taken_apart && (*recording)[step.operands[0]].type == type &&
      (high < 0 || (step.literal == 0 && (*recording)[high].what == form::half &&
                    (*recording)[high].operands[0] == step.operands[0])))
    return step.operands[0];
  if (has_two_words(type))
    return recording->add({.what = form::join, .type = type, .operands = {low, high, -1}});
  return type == dtype::uint32 ? low : record_operation(opcode::reinterpret, type, low);
}

/// Part 0 or 1 of an element, from the input words or the scalar words that start at `first`.
VKX_OUTLINE value_id record_words(instruction::form source, dtype type, std::uint64_t first,
                                  std::size_t part) {
  if (!has_two_words(type)) return from_words(type, record_word(source, first + part), -1);
  const value_id low = record_word(source, first + 2 * part);
  return from_words(type, low, record_word(source, first + 2 * part + 1));
}

VKX_DEFINITION const shader_features& recorded_features() { return recording->device; }

VKX_DEFINITION value_id record_constant(dtype type, std::uint64_t bits) {
  return recording->add({.what = instruction::form::constant, .type = type, .literal = bits});
}

VKX_DEFINITION value_id record_argument(dtype type, std::uint64_t bits) {
  const std::size_t first = recording->scalar_words.size();
  recording->scalar_words.push_back(static_cast<std::uint32_t>(bits));
  if (has_two_words(type)) recording->scalar_words.push_back(static_cast<std::uint32_t>(bits >> 32));
  return record_words(instruction::form::scalar, type, first, 0);
}

VKX_DEFINITION value_id record_operation(opcode op, dtype type, value_id a, value_id b, value_id c) {
  return recording->add({instruction::form::operation, type, op, {a, b, c}});
}

VKX_DEFINITION value_id record_branch(dtype type, value_id rare, value_id usual, value_id slow) {
  return recording->add({.what = instruction::form::branch, .type = type, .operands = {rare, usual, slow}});
}

VKX_DEFINITION recorded_loop::recorded_loop(std::uint32_t limit)
    : limit_(limit),
      start_(static_cast<value_id>(recording->code.size())),
      repeated_before_(std::exchange(recording->repeated, 0)) {}

VKX_DEFINITION value_id recorded_loop::record_carried(dtype type, value_id initial) {
  const value_id variable = values_.push_back(
      recording->add({.what = instruction::form::variable, .type = type, .literal = recording->code.size()}));
  values_.push_back(initial);
  return variable;
}

VKX_DEFINITION void recorded_loop::record_end(value_id condition) {
  program& code = *recording;
  const value_id limit = record_argument(dtype::uint32, limit_);
  const std::size_t count = values_.size() / 3;
  for (std::size_t i = 0; i < count; ++i)
    code.add({.what = instruction::form::carry,
              .type = dtype::boolean,
              .operands = {values_[2 * i], values_[2 * i + 1], values_[2 * count + i]}});
  loop_ = code.add({.what = instruction::form::loop,
                    .type = dtype::boolean,
                    .operands = {condition, limit, values_[0]},
                    .literal = count});
  code.repeated = std::min<std::int64_t>(
      repeated_before_ + (code.repeated + loop_ - start_) * (std::int64_t{limit_} + 1), 1 << 22);
}

VKX_DEFINITION value_id recorded_loop::record_result(dtype type, value_id variable) const {
  return recording->add(
      {.what = instruction::form::after_loop, .type = type, .operands = {loop_, variable, -1}});
}

VKX_DEFINITION recorder::recorder(program& target, const trace_arguments& arguments, std::size_t outputs)
    : target_(target), arguments_(arguments) {
  target.outputs.resize(outputs);
  outer_ = std::exchange(recording, &target);
}

VKX_DEFINITION recorder::~recorder() { recording = outer_; }

VKX_DEFINITION value_id recorder::record_input(dtype type, std::size_t input, std::size_t part) const {
  const int operand = arguments_.input_operands[input];
  if (operand >= 0)
    return record_words(instruction::form::input, type, 4 * static_cast<std::uint64_t>(operand), part);
  const small_vector<value_id>& words = target_.passed_on[~operand];
  return has_two_words(type) ? from_words(type, words[2 * part], words[2 * part + 1])
                             : from_words(type, words[part], -1);
}

VKX_DEFINITION value_id recorder::record_scalar(dtype type, std::size_t slot, std::size_t part) const {
  const auto first = static_cast<std::uint64_t>(arguments_.scalar_words[slot]);
  return record_words(instruction::form::scalar, type, first, part);
}

VKX_DEFINITION void recorder::record_output(dtype type, std::size_t output, value_id x) const {
  small_vector<value_id>& words = target_.outputs[output];
  if (has_two_words(type)) {
    for (const std::uint64_t half : {0U, 1U}) words.push_back(record_word(instruction::form::half, half, x));
  } else {
    words.push_back(type == dtype::uint32 ? x : record_operation(opcode::reinterpret, dtype::uint32, x));
  }
}

}  // namespace vkx::detail
