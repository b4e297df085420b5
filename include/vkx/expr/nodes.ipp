// Finds the domain that operands broadcast to.
#pragma once

#include "vkx/expr/nodes.hpp"

namespace vkx::detail {

VKX_DEFINITION void joint_domain::match(const char* operation, const domain& next) {
  if (next.device != joint_->device || next.extents != joint_->extents) widen(operation, next);
}

VKX_DEFINITION void joint_domain::widen(const char* operation, const domain& next) {
  require_same_device(operation, joint_->device, next.device);
  const shape extents = broadcast_shapes(operation, joint_->extents, next.extents);
  if (extents == joint_->extents) return;
  if (extents != next.extents) own_ = share_domain(checked_domain(operation, extents, next.device));
  joint_ = extents == next.extents ? &next : own_.get();
}

}  // namespace vkx::detail
