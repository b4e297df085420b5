// Launches that own their arguments: copies, and parts of a launch.
#pragma once

#include "vkx/core/launch.hpp"
#include "vkx/core/slabs.hpp"

namespace vkx::detail {

/// Views made for one launch, in the form that a launch takes them.
class view_list {
 public:
  /// Holds `make(v)` for each of `sources`.
  template <class Make>
  view_list(array_ref<const view* const> sources, const Make& make) {
    views_.reserve(sources.size());
    pointers_.reserve(sources.size());
    for (const view* source : sources) add(make(*source));
  }
  view_list(const view_list&) = delete;
  view_list& operator=(const view_list&) = delete;
  VKX_OUTLINE ~view_list() = default;

  operator array_ref<const view* const>() const { return pointers_; }
  const view& operator[](std::size_t i) const { return views_[i]; }

 private:
  VKX_OUTLINE void add(view made) { pointers_.push_back(&views_.push_back(std::move(made))); }

  small_vector<view> views_;
  small_vector<const view*> pointers_;
};

class kept_launch {
 public:
  VKX_OUTLINE explicit kept_launch(const launch& given)
      : space_(given.space),
        outputs_(given.outputs, as_it_is),
        inputs_(given.inputs, as_it_is),
        scalars_(given.scalars.data(), given.scalars.size()),
        functions_(given.functions.data(), given.functions.size()),
        work{space_,     given.code,   outputs_,         inputs_,    scalars_,
             functions_, given.method, given.parameters, given.fold, given.partial_fold} {}

 private:
  static view as_it_is(const view& elements) { return elements; }

  domain space_;
  view_list outputs_;
  view_list inputs_;
  small_vector<scalar_argument> scalars_;
  small_vector<const void*> functions_;

 public:
  const launch work;
};

/// The part of a launch that lies in one slab.
class launch_part {
 public:
  VKX_OUTLINE launch_part(const launch& whole, const slabs& cut, std::int64_t slab)
      : space_(cut.part(dense_view(whole.space, dtype::position, nullptr), slab)),
        outputs_(whole.outputs, [&](const view& each) { return cut.part(each, slab); }),
        inputs_(whole.inputs, [&](const view& each) { return cut.part(each, slab); }),
        work{space_,          whole.code,   outputs_,         inputs_,    whole.scalars,
             whole.functions, whole.method, whole.parameters, whole.fold, whole.partial_fold} {}

 private:
  view space_;
  view_list outputs_;
  view_list inputs_;

 public:
  launch work;
};

}  // namespace vkx::detail
