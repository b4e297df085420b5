#include "vkx/cpu/threads.hpp"

#include <doctest/doctest.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

using vkx::detail::share_elements;

constexpr std::int64_t very_many = std::int64_t{1} << 30;

TEST_CASE("every index is given out once") {
  for (const std::size_t count : {1U, 2U, 5U, 1000U}) {
    for (const std::int64_t elements : {std::int64_t{1}, vkx::detail::parallel_elements, very_many}) {
      std::vector<std::atomic<int>> visits(count);
      share_elements(std::ssize(visits), elements, [&](std::int64_t first, std::int64_t end) {
        while (first < end) ++visits.begin()[first++];
      });
      CHECK_EQ(std::count(visits.begin(), visits.end(), 1), count);
    }
  }
}

#ifdef _OPENMP
TEST_CASE("the others take over from a thread that is held up") {
  omp_set_num_threads(3);
  std::atomic<std::int64_t> done = 0;
  share_elements(3000, very_many, [&](std::int64_t first, std::int64_t end) {
    // The first piece waits for all the rest, its own thread's among them.
    while (first == 0 && done < 3000 - end) std::this_thread::yield();
    if (first == 0) CHECK_LT(end, 100);
    done += end - first;
  });
  CHECK_EQ(done.load(), 3000);
}
#endif

TEST_CASE("an exception reaches the caller") {
  const auto refuse_last = [](std::int64_t /*first*/, std::int64_t end) {
    if (end == 1000) throw std::runtime_error("refused");
  };
  CHECK_THROWS_WITH(share_elements(1000, very_many, refuse_last), "refused");
}
