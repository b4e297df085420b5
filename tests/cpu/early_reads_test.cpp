// Prefetching changes no result, so these look at what is chosen.
#include "vkx/cpu/early_reads.hpp"

#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;
using choices = std::vector<std::pair<std::size_t, std::int64_t>>;

namespace {

constexpr std::int64_t size = 1 << 19;

/// Each chosen operand with its distance in bytes. The first of `operands` is the output.
choices chosen(const std::vector<tensor<float>>& operands, bool streams, std::int64_t columns = 1,
               std::int64_t row_stride = 1) {
  std::vector<const vkx::detail::view*> views(operands.size());
  for (std::size_t i = 0; i < views.size(); ++i) views[i] = &elements_of(operands[i]);
  const vkx::detail::kernel code{1, nullptr, nullptr, 0, sizeof(float)};
  const vkx::detail::launch work{*views[0], &code, std::span(views).first(1), std::span(views).subspan(1)};
  vkx::detail::early_read_list list(work, streams);
  for (std::size_t i = 0; i < views.size(); ++i) list.offer(i, columns, row_stride);
  choices found;
  for (std::size_t i = 0; list.get() != nullptr && i < vkx::detail::most_early_reads; ++i)
    found.emplace_back(list.get()[i].operand, list.get()[i].bytes_ahead);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

tensor<float> fresh(std::int64_t count = size) { return vkx::empty<float>({count}, vkx::cpu()); }

}  // namespace

TEST_CASE("each large run of memory is prefetched once, at its front") {
  const tensor<float> x = fresh(2 * size);
  const auto from = [&](std::int64_t start) { return x.slice(range{start, start + size}); };
  CHECK(chosen({from(0), from(0), fresh(), from(0)}, false) == choices{{0, 2048}, {2, 2048}});
  CHECK(chosen({fresh(), from(0), from(9), from(1), from(size)}, true) == choices{{2, 2048}, {4, 2048}});
}

TEST_CASE("small operands and streamed outputs are not prefetched") {
  CHECK(chosen({fresh(), fresh(1)}, true).empty());
  CHECK(chosen({fresh(1000), fresh(1000)}, false).empty());
}

TEST_CASE("prefetching skips the gaps between runs") {
  CHECK(chosen({fresh(), fresh()}, true, 200, 1000) == choices{{1, 3 * 1000 * 4}});
}

TEST_CASE("operands beyond the limit are left to the processor") {
  CHECK_EQ(chosen(std::vector{fresh(), fresh(), fresh(), fresh(), fresh(), fresh()}, false).size(), 4);
}
