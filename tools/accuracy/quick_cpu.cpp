// The quick sample on the CPU alone. tools/check-builds links it with each build of the kernels.
#include <cstdlib>
#include <iostream>
#include <vkx/vkx.hpp>

#include "tools/accuracy/measure.hpp"

int main() {
  using namespace accuracy;
  bool passes = true;
  for (const kernel_set& set : {float_kernels(), double_kernels()}) {
    for (const finding& found : measure({on_device(set, vkx::cpu())}, quick_count)) {
      if (!found.passes()) std::cout << found.text() << '\n';
      passes = passes && found.passes();
    }
  }
  return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
