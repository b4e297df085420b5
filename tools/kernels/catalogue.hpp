// The kernels that GPUs' compilers are shown: each primitive, family of types and pattern of access.
#pragma once

#include <cstdint>
#include <span>

namespace kernels {

struct entry {
  const char* name;
  /// The most instructions in any of its shaders, on any AMD GPU. It is about a fifth above today's count.
  std::uint64_t ceiling;
  void (*run)();
  /// A tighter ceiling, for Mesa 25 and RDNA 2.
  std::uint64_t goal = ceiling;
  /// Whether it has no loop and writes what it reads, so that each load must come before the first store.
  bool is_in_place = false;
};

std::span<const entry> catalogue();

}  // namespace kernels
