// The one loop that each expression compiles to on the CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "vkx/core/launch.hpp"
#include "vkx/lanes/simd.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// A kernel's window on its arguments. They are copied here so that the compiler can see that no store
/// changes them, and keeps them in registers.
template <class Body>
class loop_port {
 public:
  using family = host_family<Body::uses.widest_bytes>;

  VKX_INLINE explicit loop_port(const loop_arguments& arguments) : stream_(arguments.stream) {
    copy_in(outputs_, arguments.outputs);
    copy_in(inputs_, arguments.inputs);
    copy_in(scalars_, arguments.scalars);
    copy_in(functions_, arguments.functions);
  }

  std::size_t index = 0;

  template <lanes V, class Stored>
  VKX_INLINE V read(std::size_t input) const {
    return family::template load<V, Stored>(inputs_[input] + index * sizeof(Stored));
  }

  template <lanes V>
  VKX_INLINE std::array<V, 2> read_pair(std::size_t input) const {
    return family::template load_pair<V>(inputs_[input] + index * 2 * sizeof(element_t<V>));
  }

  template <lanes V>
  VKX_INLINE V scalar(std::size_t slot, std::size_t part) const {
    element_t<V> value;
    std::memcpy(&value, &scalars_[slot].words[part * sizeof value / 4], sizeof value);
    return V(value);
  }

  VKX_INLINE const void* function(std::size_t slot) const { return functions_[slot]; }

  template <class Stored, lanes V>
  VKX_INLINE void write(std::size_t output, const V& x) const {
    family::template store<Stored>(outputs_[output] + index * sizeof(Stored), x, stream_);
  }

  template <lanes V>
  VKX_INLINE void write_pair(std::size_t output, const V& first, const V& second) const {
    family::store_pair(outputs_[output] + index * 2 * sizeof(element_t<V>), first, second, stream_);
  }

 private:
  template <class T, std::size_t Count>
  VKX_INLINE static void copy_in(std::array<T, Count>& to, const T* from) {
    VKX_UNROLL
    for (T& each : to) each = *from++;
  }

  std::array<std::byte*, Body::output_count> outputs_;
  std::array<const std::byte*, Body::uses.inputs> inputs_;
  std::array<scalar_argument, Body::uses.scalars> scalars_;
  std::array<const void*, Body::uses.functions> functions_;
  bool stream_;
};

template <class Body>
VKX_FLATTEN void cpu_loop(const loop_arguments& arguments) {
  using family = typename loop_port<Body>::family;
  loop_port<Body> port(arguments);
  for (const auto count = static_cast<std::size_t>(arguments.count); port.index < count;
       port.index += family::width) {
    Body::run(port);
  }
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
