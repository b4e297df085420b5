// Small assignments: they allocate nothing, and still see every overlap.
#include <numeric>

#include "tests/support/test.hpp"

namespace {

thread_local int allocations = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

CPU_TEST("dense operands of one shape need no memory, at any length") {
  for (const int count : {1, 64, 100, 1024}) {
    const auto w = vkx::arange<float>(count, vkx::cpu());
    const auto m = vkx::ones_like(w);
    const auto z = vkx::zeros_like(w);
    const auto update = [&] {
      const auto mean = 2 * m + 1;
      vkx::tie(w, m).assign(w - mean, mean);
      z.assign(w + m);
    };
    CHECK_EQ(test::dispatches_of(vkx::cpu(), update), 2);
    allocations = 0;
    update();
    CHECK_EQ(allocations, 0);
    CHECK(vkx::all(z == vkx::arange<float>(count, vkx::cpu()) - 3).item());
    CHECK_GT(allocations, 0);
  }
}

CPU_TEST("tensors that borrow the same memory see the old values") {
  std::array<std::int32_t, 129> words{};
  std::iota(words.begin(), words.end(), 0);
  const auto later = vkx::borrow(&words[1], {128});
  later.assign(vkx::borrow(words.data(), {128}) * 2);
  CHECK_EQ(words[128], 254);
  later.assign(vkx::borrow(reinterpret_cast<std::uint8_t*>(&words[1]), {128}) + vkx::zeros_like(later));
  CHECK_EQ(words[125], 62);
  CHECK_REFUSES(vkx::tie(later, later).assign(later + 1, later + 2), vkx::value_error, "overlap");
}
