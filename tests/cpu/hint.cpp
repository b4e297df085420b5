// The test looks in this file's assembly for the instruction. g++ takes a function that only hints for one
// with no effect, and drops the calls to it.
#include "vkx/lanes/isa.hpp"

[[gnu::noinline]] static void ask_for_lines(const char* first, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += 64) vkx::detail::prefetch(first, at);
}

void ask_for_page(const char* first) { ask_for_lines(first, 4096); }
