// Remembers results by their launches, and holds reductions back until their users are known.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "vkx/expr/evaluation.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail {

VKX_OUTLINE bool same_elements(const view& a, const view& b) {
  const auto same_term = [](const gather_term& x, const gather_term& y) {
    return x.extent == y.extent && x.stride == y.stride && same_elements(x.indices, y.indices);
  };
  const auto own = gathers_of(a);
  const auto other = gathers_of(b);
  return a.memory == b.memory && a.offset == b.offset && a.type == b.type && a.extents == b.extents &&
         a.strides == b.strides && std::equal(own.begin(), own.end(), other.begin(), other.end(), same_term);
}

struct evaluation::remembered {
  const void* step;
  shape options;
  small_vector<view> results;
  std::shared_ptr<const kept_launch> operand;

  bool matches(const launch& work) const {
    const launch& own = operand->work;
    return own.code == work.code && own.inputs.size() == work.inputs.size() &&
           own.space.extents == work.space.extents &&
           std::equal(own.functions.begin(), own.functions.end(), work.functions.begin()) &&
           std::equal(own.inputs.begin(), own.inputs.end(), work.inputs.begin(),
                      [](const view* a, const view* b) { return same_elements(*a, *b); }) &&
           std::equal(own.scalars.begin(), own.scalars.end(), work.scalars.begin(),
                      [](const scalar_argument& a, const scalar_argument& b) { return a.words == b.words; });
  }
};

VKX_DEFINITION evaluation::evaluation(backend& on) : executor(on) {}
// NOLINTNEXTLINE(modernize-use-equals-default): g++ would warn of the attribute
VKX_DEFINITION evaluation::~evaluation() {}

VKX_DEFINITION const view* evaluation::keep(view elements) {
  for (const shared_view& kept : kept_) {
    if (same_elements(*kept, elements)) return kept.get();
  }
  return kept_.push_back(share(std::move(elements))).get();
}

VKX_DEFINITION const view* evaluation::recall(const void* step, const shape& options,
                                              const launch& operand) const {
  for (const remembered& each : remembered_) {
    if (each.step == step && each.options == options && each.matches(operand)) return each.results.data();
  }
  return nullptr;
}

VKX_DEFINITION const view* evaluation::remember(const void* step, const shape& options, const launch& operand,
                                                small_vector<view> results) {
  remembered_.push_back({step, options, std::move(results), keep_launch(operand)});
  return remembered_.back().results.data();
}

VKX_DEFINITION view evaluation::stored_once(launch work, dtype type) {
  if (work.code == nullptr && !work.inputs[0]->gathers) return *work.inputs[0];
  return once(this, {}, work, [&] { return small_vector<view>{evaluate_launch(executor, work, type)}; })[0];
}

VKX_DEFINITION view evaluation::without_gathers(const view& input) {
  const view distinct = without_repeats(input);
  return broadcast_view(stored_once({distinct, nullptr, {}, std::array{&distinct}}, input.type), input);
}

VKX_DEFINITION view evaluation::claim(const view& result) {
  if (!result.is_dense() || std::count(claimed_.begin(), claimed_.end(), result.memory) > 0) {
    return dense_copy(executor, result);
  }
  reserve(result);
  return result;
}

VKX_DEFINITION void evaluation::reserve(const view& owned) { claimed_.push_back(owned.memory); }

VKX_DEFINITION bool evaluation::defer(const launch& fold, const fusion& method) {
  if (!method.admits(waiting_, fold)) {
    settle();
    if (!method.admits(waiting_, fold)) return false;
  }
  fusion_ = &method;
  waiting_.push_back(keep_launch(fold));
  return true;
}

VKX_DEFINITION void evaluation::settle() {
  if (!waiting_.empty()) fusion_->run(executor, waiting_, nullptr);
  waiting_.clear();
}

VKX_DEFINITION bool evaluation::settle_with(const launch& last) {
  if (waiting_.empty()) return false;
  const bool joins = fusion_->admits(waiting_, last);
  fusion_->run(executor, waiting_, joins ? &last : nullptr);
  waiting_.clear();
  return joins;
}

}  // namespace vkx::detail
