// Finds the domain that operands broadcast to.
#pragma once

#include "vkx/chain/arguments.hpp"

namespace vkx::detail {

VKX_DEFINITION void joint_domain::add(const char* operation, const joint_domain& next) {
  if (joint_ == nullptr) {
    joint_ = next.joint_;
    if (next.own_) own_ = next.own_;
  } else if (next.joint_ != nullptr &&
             (next.joint_->device != joint_->device || next.joint_->extents != joint_->extents)) {
    widen(operation, next);
  }
}

VKX_DEFINITION void joint_domain::widen(const char* operation, const joint_domain& next) {
  require_same_device(operation, joint_->device, next.joint_->device);
  const shape extents = broadcast_shapes(operation, joint_->extents, next.joint_->extents);
  if (extents == joint_->extents) return;
  if (extents == next.joint_->extents) {
    *this = next;
  } else {
    own_ = share({checked_domain(operation, extents, joint_->device), dtype::position, nullptr, {}});
    joint_ = own_.get();
  }
}

}  // namespace vkx::detail
