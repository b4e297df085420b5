// What a formula compiles to: a loop for the CPU, and a tracer from which its shader is printed.
#pragma once

#include <array>

#include "vkx/chain/fission.hpp"

namespace vkx::detail {

template <class Body>
void trace_body(program& target, const trace_arguments& arguments) {
  Body::run(trace_port(target, arguments, Body::output_count));
}

template <class Body>
inline constexpr std::array<const char*, Body::uses.ops> op_names_of = [] {
  std::array<const char*, Body::uses.ops> names{};
  const char** next = names.data();
  Body::name_ops(next);
  return names;
}();

inline namespace VKX_ISA {

template <class Body>
inline constexpr kernel cpu_kernel_for{loop_port<Body>::family::width,
                                       cpu_loop<Body, port_for<Body>>,
                                       nullptr,
                                       invariant_inputs_of<Body>,
                                       Body::uses.widest_bytes,
                                       {},
                                       op_names_of<Body>};

template <class Body>
inline constexpr kernel kernel_for{loop_port<Body>::family::width,
                                   cpu_loop<Body, port_for<Body>>,
                                   trace_body<Body>,
                                   invariant_inputs_of<Body>,
                                   Body::uses.widest_bytes,
                                   Body::output_types,
                                   op_names_of<Body>};

template <class Formula>
inline constexpr const kernel& kernel_of = kernel_for<store_each<Formula>>;

}  // namespace VKX_ISA
}  // namespace vkx::detail
