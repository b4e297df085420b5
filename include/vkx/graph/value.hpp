// What tensors, chains and nodes hold: elements that are in memory, or that a node of the graph will compute.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "vkx/core/view.hpp"

namespace vkx::detail {

struct node;
struct gradient_code;

/// If there is a `source`, the view only gives the shape, the type and the device.
struct value_record : view {
  std::shared_ptr<const node> source = nullptr;
  int output = 0;
  /// Set if a gradient flows through the value, to variables of which the newest has that `node::order`.
  const gradient_code* gradients = nullptr;
  std::uint64_t newest_variable = 0;
};

/// A `shared_ptr` whose release is not inlined: building a chain moves each operand once for every op above
/// it, and leaves that many empty pointers to destroy.
class graph_value {
 public:
  graph_value() noexcept : pointer_() {}
  explicit graph_value(value_record record);
  graph_value(const graph_value& other) noexcept : pointer_(other.pointer_) {}
  graph_value(graph_value&& other) noexcept : pointer_(std::move(other.pointer_)) {}
  graph_value& operator=(graph_value other) noexcept {
    swap(other);
    return *this;
  }
  ~graph_value() {
    if (pointer_) release();
  }

  void swap(graph_value& other) noexcept { pointer_.swap(other.pointer_); }
  const value_record* get() const { return pointer_.get(); }
  const value_record& operator*() const { return *get(); }
  const value_record* operator->() const { return get(); }
  explicit operator bool() const { return get() != nullptr; }

 private:
  void release() noexcept;

  union {  // so that only `release` destroys it
    std::shared_ptr<const value_record> pointer_;
  };
};

graph_value share(view elements);

/// What a default-constructed or moved-from tensor holds.
const graph_value& no_elements(dtype type);

/// The same elements, as a constant.
graph_value stopped(const graph_value& given);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/value.ipp")
