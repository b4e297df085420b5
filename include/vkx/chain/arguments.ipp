// Finds the domain that operands broadcast to.
#pragma once

#include "vkx/chain/arguments.hpp"

namespace vkx::detail {

VKX_DEFINITION joint_domain::joint_domain(const domain& whole, array_ref<const graph_value> inputs) {
  for (const graph_value& input : inputs) {
    if (input->extents == whole.extents) joint_ = input.get();
  }
  if (joint_ != nullptr) return;
  own_ = share({whole, dtype::position, nullptr, {}});
  joint_ = own_.get();
}

VKX_DEFINITION void joint_domain::join(const char* operation, const joint_domain& next) {
  if (joint_ == nullptr) {
    joint_ = next.joint_;
    own_ = next.own_;
  } else if (next.joint_ != nullptr &&
             (next.joint_->device != joint_->device || next.joint_->extents != joint_->extents)) {
    widen(operation, next);
  }
}

VKX_DEFINITION void joint_domain::widen(const char* operation, const joint_domain& next) {
  const shape extents = broadcast_shapes(operation, joint_->extents, next.joint_->extents);
  require_same_device(operation, joint_->device, next.joint_->device);
  if (extents == joint_->extents) return;
  *this = extents == next.joint_->extents
              ? next
              : joint_domain(checked_domain(operation, extents, joint_->device), {});
}

}  // namespace vkx::detail
