// What lasts for one evaluation: views made along the way, and results that are needed more than once.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "vkx/runtime/execute.hpp"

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
  view without_gathers(const view& input);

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
                       small_vector<view> results);

  kept_launches waiting_;
  const fusion* fusion_ = nullptr;
  small_vector<shared_view> kept_;
  small_vector<remembered> remembered_;
  small_vector<std::shared_ptr<storage>> claimed_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/expr/evaluation.ipp")
