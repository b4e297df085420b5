#include "vkx/cpu/host_memory.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

using vkx::detail::host_memory;
using vkx::detail::host_pool;

constexpr std::size_t mebibyte = 1 << 20;

TEST_CASE("a large block is reused, and one of no use makes way") {
  host_pool& pool = host_memory();
  void* const first = pool.take(9 * mebibyte);
  pool.give_back(first, 9 * mebibyte);
  CHECK_EQ(pool.kept_bytes(), host_pool::keeps_blocks ? 10 * mebibyte : 0);
  void* const similar = pool.take(9 * mebibyte + 1000);
  CHECK((similar == first || !host_pool::keeps_blocks));
  pool.give_back(similar, 9 * mebibyte + 1000);
  void* const larger = pool.take(20 * mebibyte);
  CHECK_EQ(pool.kept_bytes(), 0);
  pool.give_back(larger, 20 * mebibyte);
}

TEST_CASE("what is kept is bounded") {
  for (const std::size_t bytes : {mebibyte, 100 * mebibyte}) {
    std::vector<void*> blocks(20);
    for (void*& block : blocks) block = host_memory().take(bytes);
    for (void* const block : blocks) host_memory().give_back(block, bytes);
    CHECK_LE(host_memory().kept_bytes(), std::min(host_pool::always_kept_bytes, 18 * bytes));
  }
}

TEST_CASE("a huge block is kept only while as much is in use") {
  host_pool& pool = host_memory();
  void* const operand = pool.take(600 * mebibyte);
  pool.give_back(pool.take(600 * mebibyte), 600 * mebibyte);
  CHECK_EQ(pool.kept_bytes() >= 600 * mebibyte, host_pool::keeps_blocks);
  pool.give_back(operand, 600 * mebibyte);
  CHECK_EQ(pool.kept_bytes(), 0);
}
