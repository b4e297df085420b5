// Makes and releases values.
#pragma once

#include <array>
#include <memory>
#include <utility>

#include "vkx/graph/value.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

VKX_DEFINITION graph_value::graph_value(value_record record)
    : pointer_(std::make_shared<const value_record>(std::move(record))) {}

VKX_DEFINITION void graph_value::release() noexcept { pointer_.~shared_ptr(); }

VKX_DEFINITION graph_value share(view elements) { return graph_value({std::move(elements)}); }

VKX_DEFINITION const graph_value& no_elements(dtype type) {
  static const auto* const each_type = [] {
    auto* const made = new std::array<graph_value, dtype_table.size()>;
    for (std::size_t i = 0; i < made->size(); ++i)
      (*made)[i] = share(borrowed_view(nullptr, false, {0}, static_cast<dtype>(i)));
    return made;
  }();
  return (*each_type)[static_cast<std::size_t>(type)];
}

VKX_DEFINITION graph_value stopped(const graph_value& given) {
  if (given->gradients == nullptr) return given;
  return graph_value({static_cast<const view&>(*given), given->source, given->output});
}

}  // namespace vkx::detail
