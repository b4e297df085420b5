// Hands a tensor from one module to another, which works only if they agree on what the CPU is.
#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  const auto make_ones = reinterpret_cast<const void* (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "make_ones"));
  const auto add_to_own =
      reinterpret_cast<float (*)(const void*)>(dlsym(dlopen(argv[2], RTLD_NOW), "add_to_own"));
  return add_to_own(make_ones()) == 8 ? 0 : 1;
}
