// A small assignment whose operands all lie alike. Its checks and its plan would cost more than its loop, so
// this proves in one pass that it needs neither, and calls the loop.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "vkx/core/profile.hpp"
#include "vkx/cpu/dense_runner.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

inline bool lies_alike(const view& a, const view& b) {
  bool same = a.extents.size() == b.extents.size() && !a.gathers && a.memory && a.memory->host != nullptr;
  for (std::size_t axis = 0; same && axis < a.extents.size(); ++axis)
    same = a.extents[axis] == b.extents[axis] && a.strides[axis] == b.strides[axis];
  return same;
}

VKX_OUTLINE void run_with_tail(const launch& work, std::byte* const* firsts, bool is_in_place) {
  scratch memory;
  dense_runner runner(work, false, memory);
  if (!is_in_place) runner.allow_overlap();
  std::copy_n(firsts, work.operand_count(), runner.pointers);
  runner.run(work.space.size);
}

/// Returns false, having done nothing, unless the operands are dense on the CPU, and overlap only where an
/// input is an output itself.
inline bool ran_in_one_call(const launch& work) {
  constexpr std::size_t most_operands = 32;
  const view& model = *work.outputs[0];
  const std::int64_t size = model.size;
  if (size == 0 || size >= parallel_elements || work.operand_count() > most_operands ||
      work.code == nullptr || !model.is_dense() || profile::active() != nullptr)
    return false;

  const std::size_t outputs = work.outputs.size();
  std::array<const view*, most_operands> views;
  std::array<std::byte*, most_operands> firsts;
  std::array<std::byte*, most_operands> ends;
  bool is_in_place = false;
  for (std::size_t i = 0; i < work.operand_count(); ++i) {
    const view& own = work.operand(i);
    std::size_t same = 0;
    for (views[i] = &own; views[same] != &own;) ++same;
    if (i >= outputs && same < i) {
      firsts[i] = firsts[same];
      is_in_place = is_in_place || same < outputs;
      continue;
    }
    if (!lies_alike(own, model) || (i < outputs && own.memory->read_only)) return false;
    firsts[i] = own.host_address();
    ends[i] = firsts[i] + own.bytes();
    for (std::size_t output = 0; output < std::min(i, outputs); ++output) {
      if (std::less{}(firsts[i], ends[output]) && std::less{}(firsts[output], ends[i])) return false;
    }
  }

  ++backend_of(model.device).dispatches;
  if ((size & (work.code->width - 1)) != 0) {
    run_with_tail(work, firsts.data(), is_in_place);
  } else {
    work.code->loop({firsts.data(), &firsts[outputs], work.scalars.data(), work.functions.data(), size, 1,
                     nullptr, nullptr, false, false});
  }
  return true;
}

}  // namespace vkx::detail
