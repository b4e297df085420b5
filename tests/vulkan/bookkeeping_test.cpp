// The logic whose faults a software driver would hide.
#include <doctest/doctest.h>

#include <array>

#include "vkx/vulkan/free_ranges.hpp"
#include "vkx/vulkan/hazards.hpp"

using namespace vkx::detail::vulkan;

TEST_CASE("a barrier separates every pair of commands that conflict, and no others") {
  for (const bool first_writes : {false, true}) {
    for (const bool second_writes : {false, true}) {
      hazard_tracker tracker;
      usage shared;
      usage other;
      CHECK_FALSE(tracker.admit(std::array{touch{&shared, first_writes}}, 1));
      CHECK_FALSE(tracker.admit(std::array{touch{&other, true}}, 1));
      CHECK_EQ(tracker.admit(std::array{touch{&shared, second_writes}}, 1), first_writes || second_writes);
    }
  }
}

TEST_CASE("a repeated in-place command waits for itself") {
  hazard_tracker tracker;
  usage x;
  const std::array in_place{touch{&x, true}, touch{&x, false}};
  CHECK_FALSE(tracker.admit(in_place, 1));
  CHECK(tracker.admit(in_place, 1));
  CHECK(tracker.admit(in_place, 1));
  tracker.note_barrier();
  CHECK_FALSE(tracker.admit(in_place, 2));
}

TEST_CASE("memory remembers the last batch that used it, and the last that wrote it") {
  hazard_tracker tracker;
  usage x;
  tracker.admit(std::array{touch{&x, true}}, 3);
  tracker.admit(std::array{touch{&x, false}}, 5);
  CHECK_EQ(x.batch, 5);
  CHECK_EQ(x.write_batch, 3);
}

TEST_CASE("freed ranges merge with both neighbours") {
  free_ranges block(30);
  CHECK(block.take(10) == 0U);
  CHECK(block.take(10) == 10U);
  CHECK(block.take(10) == 20U);
  CHECK_FALSE(block.take(1));
  block.give_back(0, 10);
  block.give_back(20, 10);
  CHECK_FALSE(block.take(11));
  CHECK_FALSE(block.is_all_free());
  block.give_back(10, 10);
  CHECK(block.is_all_free());
  CHECK(block.take(30) == 0U);
}

TEST_CASE("a request takes the smallest range with room") {
  free_ranges block(100);
  CHECK(block.take(100) == 0U);
  block.give_back(0, 30);
  block.give_back(40, 10);
  block.give_back(60, 20);
  CHECK(block.take(15) == 60U);
  CHECK(block.take(10) == 40U);
  CHECK(block.take(5) == 75U);
}
