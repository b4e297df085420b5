// The queue with which graphs are walked. They may be far too deep for recursion.
#pragma once

#include <algorithm>
#include <cstddef>

#include "vkx/core/small_vector.hpp"

namespace vkx::detail {

/// Gives out the newest node first, so a node comes after all that use it, and its entries come in a row.
template <class Node>
class newest_first {
 public:
  struct entry {
    const Node* source;
    std::size_t ticket;  ///< Orders the entries of one node.

    bool operator<(const entry& other) const {
      return source != other.source ? source->order < other.source->order : ticket > other.ticket;
    }
  };

  /// Null if there is none.
  const Node* next() const { return heap_.empty() ? nullptr : heap_[0].source; }

  VKX_OUTLINE void push(const entry& added) {
    heap_.push_back(added);
    std::push_heap(heap_.begin(), heap_.end());
  }

  VKX_OUTLINE entry pop() {
    std::pop_heap(heap_.begin(), heap_.end());
    return heap_.pop_back();
  }

 private:
  stack_vector<entry, 32> heap_;
};

}  // namespace vkx::detail
