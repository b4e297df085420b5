// From then on, the process may map only 1 GB.
#pragma once

#include <sys/resource.h>

#include "tests/support/test.hpp"

namespace test {

inline void cap_memory() {
#ifndef VKX_SANITIZED  // a sanitizer maps terabytes
  const rlimit cap{1'000'000'000, 1'000'000'000};
  REQUIRE_EQ(setrlimit(RLIMIT_AS, &cap), 0);
  CHECK_REFUSES(vkx::empty<float>({1 << 28}, vkx::cpu()), vkx::out_of_memory, "no room");
#endif
}

}  // namespace test
