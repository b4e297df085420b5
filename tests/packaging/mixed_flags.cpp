// Each file must run its own kernels. Those round differently here, so equal results mean a shared one.
#include <iostream>

#include "kernels.hpp"

int main() {
  const results fused = with_fma();
  const results plain = without_fma();
  int swapped = 0;
  const auto report = [&](const std::string& way, bool is_own) {
    std::cout << way << (is_own ? ": each file has its own kernel\n" : ": BOTH FILES RAN ONE KERNEL\n");
    swapped += is_own ? 0 : 1;
  };
  for (const auto& [way, values] : plain.values) report(way, values != fused.values.at(way));
  report("/=", plain.divide != fused.divide);
  return swapped;
}
