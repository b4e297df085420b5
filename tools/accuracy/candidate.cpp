// Runs every op of the table on the CPU, on the operands that `judge.cpp` has left in a folder. It needs no
// MPFR, so it builds with any compiler and for any platform.
#include "tools/accuracy/exchange.hpp"
#include "tools/accuracy/kernels.hpp"

int main(int count, char** words) {
  using namespace accuracy;
  if (count != 2) return EXIT_FAILURE;
  const std::filesystem::path folder = words[1];
  write_values(folder / "fast-math", {float_kernels().is_fast_math ? 1.0 : 0.0});
  for (const kernel_set& set : {float_kernels(), double_kernels()}) {
    for (const auto& [op, run] : set.kernels) {
      const auto file = [&, &name = op](const char* part) { return file_of(folder, set.format, name, part); };
      write_values(file("result"), run({read_values(file("x")), read_values(file("y"))}, vkx::cpu()));
    }
  }
  return EXIT_SUCCESS;
}
