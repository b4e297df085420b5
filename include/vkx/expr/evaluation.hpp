// What lasts for one evaluation: views made along the way, and results that are needed more than once.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "vkx/runtime/execute.hpp"

#ifndef VKX_DECLARES_ONLY
#include "vkx/runtime/kept_launch.hpp"
#endif

namespace vkx::detail {

class evaluation {
 public:
  explicit evaluation(backend& on);
  evaluation(const evaluation&) = delete;
  evaluation& operator=(const evaluation&) = delete;
  ~evaluation();

  /// Keeps a view alive until the end. Equal views get one address, by which a shader merges them.
  const view* keep(view elements);

  /// The views that `compute()` returns, unless this step has had the same options and operand before.
  template <class Compute>
  const view* once(const void* step, const shape& options, const launch& operand, const Compute& compute) {
    const view* const known = recall(step, options, operand);
    return known != nullptr ? known : remember(step, options, operand, compute());
  }

  /// The values of a launch that has no output yet: its input if it copies one that is plain.
  view stored_once(launch work, dtype type);

  /// The same values where strides alone reach them. Repeats stay repeats.
  view without_detours(const view& input);

  /// A view made in this evaluation, in dense storage that no other claimed result shares.
  view claim(const view& result);

  /// Keeps `claim` from handing out this view's storage.
  void reserve(const view& owned);

  /// Leaves a reduction waiting, in case later launches can run together with it.
  /// Returns false if it must run now.
  bool defer(const launch& fold, const fusion& method);

  /// Runs the reductions that are waiting, so that their results can be read.
  void settle();

  /// Settles, and returns whether the launch has run together with those reductions.
  bool settle_with(const launch& last);

  backend& executor;

 private:
  struct remembered;

  const view* recall(const void* step, const shape& options, const launch& operand) const;
  const view* remember(const void* step, const shape& options, const launch& operand,
                       std::vector<view> results);

  kept_launches waiting_;
  const fusion* fusion_ = nullptr;
  std::vector<shared_view> kept_;
  std::vector<remembered> remembered_;
  std::vector<std::shared_ptr<storage>> claimed_;
};

#ifndef VKX_DECLARES_ONLY

VKX_OUTLINE bool same_elements(const view& a, const view& b) {
  const auto same_detour = [](const detour& x, const detour& y) {
    return x.extent == y.extent && x.stride == y.stride && same_elements(x.indices, y.indices);
  };
  const auto own = detours_of(a);
  const auto other = detours_of(b);
  return a.memory == b.memory && a.offset == b.offset && a.type == b.type && a.extents == b.extents &&
         a.strides == b.strides &&
         std::equal(own.begin(), own.end(), other.begin(), other.end(), same_detour);
}

struct evaluation::remembered {
  const void* step;
  shape options;
  std::vector<view> results;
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
  return kept_.emplace_back(share(std::move(elements))).get();
}

VKX_DEFINITION const view* evaluation::recall(const void* step, const shape& options,
                                              const launch& operand) const {
  for (const remembered& each : remembered_) {
    if (each.step == step && each.options == options && each.matches(operand)) return each.results.data();
  }
  return nullptr;
}

VKX_DEFINITION const view* evaluation::remember(const void* step, const shape& options, const launch& operand,
                                                std::vector<view> results) {
  remembered_.push_back({step, options, std::move(results), keep_launch(operand)});
  return remembered_.back().results.data();
}

VKX_DEFINITION view evaluation::stored_once(launch work, dtype type) {
  if (work.code == nullptr && !work.inputs[0]->detours) return *work.inputs[0];
  return once(this, {}, work, [&] { return std::vector{evaluate_launch(executor, work, type)}; })[0];
}

VKX_DEFINITION view evaluation::without_detours(const view& input) {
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

#endif

}  // namespace vkx::detail
