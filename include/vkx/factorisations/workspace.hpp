// What a factorisation works with while its node runs: tensors of [count, rows, columns], and one back end.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "vkx/expr/tensor.hpp"
#include "vkx/phases/code.hpp"
#include "vkx/phases/run.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T>
struct workspace {
  using matrices = tensor<T>;

  backend& executor;
  std::int64_t count;
  device where;

  matrices fresh(std::int64_t rows, std::int64_t columns) const {
    return matrices(
        share(allocate_view(executor, checked_domain("linalg", {count, rows, columns}, where), dtype_of<T>)));
  }

  static matrices block(const matrices& whole, const range& rows, const range& columns = {}) {
    return whole.slice(range{}, rows, columns);
  }

  template <class U>
  void assign(const tensor<U>& target, const expression auto& source) const {
    if (target.size() > 0)
      compute_into(std::array{&elements_of(target)}, std::array{forget(as_chain(source))}, &executor);
  }

  void copy(const matrices& target, const matrices& source) const {
    if (target.size() > 0) copy_disjoint(executor, elements_of(target), elements_of(source));
  }

  void fill(const matrices& target, T value) const {
    if (target.size() > 0) detail::fill(executor, elements_of(target), &value);
  }

  /// An output without elements is not wanted.
  void run(const phase_program& code, const phase_sizes& sizes, std::initializer_list<matrices> inputs,
           std::initializer_list<matrices> outputs) const {
    small_vector<const view*> read;
    small_vector<const view*> written;
    for (const matrices& each : inputs) read.push_back(&elements_of(each));
    for (const matrices& each : outputs) {
      if (each.size() > 0) written.push_back(&elements_of(each));
    }
    if (!written.empty()) run_phases(executor, code, {sizes, read, written});
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
