// The ways in which invocations share a pass, at the sizes where one way gives way to another.
#include <numeric>

#include "tests/support/test.hpp"
#include "vkx/codegen/dry_run.hpp"
#include "vkx/codegen/launch_passes.hpp"

using vkx::range;
using vkx::tensor;

DEVICE_TEST("a team folds every element of a row once, and nothing beyond it") {
  const tensor<int> numbers = vkx::arange<int>(3 * 50'000).reshape({3, -1}) % 11 + 1;
  const std::vector<int> on_host = numbers.to_vector();
  const tensor<float> x = vkx::cast<float>(numbers);
  // One invocation, teams within and across subgroups, the longest row, and rows that are cut.
  for (const int length : {4, 5, 7, 9, 130, 1023, 4100, 32'768, 32'769, 40'960, 49'999}) {
    INFO("rows of ", length);
    std::vector<float> sums;
    for (auto row = on_host.begin(); row != on_host.end(); row += 50'000)
      sums.push_back(static_cast<float>(std::accumulate(row, row + length, 0)));
    CHECK(vkx::sum(x.slice(range{}, range{0, length}), 1).to_vector() == sums);
  }
}

DEVICE_TEST("teams pass on elements of every width") {
  const auto x = vkx::arange<int>(1, 3001);
  CHECK_VALUES(vkx::sum(x), 4'501'500);
  CHECK_VALUES(vkx::sum(vkx::make_complex(x * 1.0, x * -2.0)), std::complex(4'501'500.0, -9'003'000.0));
}

DEVICE_TEST("a row that spans more than a binding is folded piece by piece") {
  const auto row = vkx::empty<float>({9, 1 << 22}).slice(range{}, 0);
  row.assign(vkx::arange<float>(1, 10));
  CHECK_VALUES(vkx::sum(row), 45);
}

DEVICE_TEST("tiles cover a transpose whose sides are not whole tiles") {
  const auto x = vkx::arange<float>(2 * 71 * 45).reshape({71, 2, 45});
  const auto padded = vkx::zeros<float>({45, 2, 72});
  padded.slice(vkx::ellipsis, range{0, 71}).assign(x.transpose() + 1);
  std::vector<float> expected;
  for (int row = 0; row < 90; ++row) {
    for (int column = 0; column < 71; ++column) {
      const int place = column * 90 + row % 2 * 45 + row / 2;
      expected.push_back(static_cast<float>(place + 1));
    }
    expected.push_back(0);
  }
  CHECK(padded.to_vector() == expected);
}

namespace {

struct dispatched {
  std::int64_t elements;
  std::int64_t groups;
  bool is_skewed;
};

/// What a device would be given.
std::vector<dispatched> dispatches_for(const auto& result,
                                       const vkx::detail::shader_features& features = {}) {
  using namespace vkx::detail;
  struct listing final : dry_run {
    shader_features has;
    std::vector<dispatched> all;

    bool run(const launch& work) override {
      const auto note = [&](const shader_plan& /*shader*/, const pass& whole, const pass_limits& limits) {
        for_each_piece(whole, limits, [&](const pass& piece) {
          all.push_back(
              {piece.plan.size() * piece.steps, piece.invocations() / piece.workgroup(), piece.is_skewed});
        });
        return true;
      };
      return run_in_passes(*this, std::array{&work}, has, {8, std::int64_t{1} << 31}, note);
    }
  } device;
  device.has = features;
  const vkx::lazy<vkx::value_type_t<decltype(result)>> value = result;
  compute({&value_of(value), 1}, &device);
  return device.all;
}

std::int64_t most_elements(const std::vector<dispatched>& all) {
  return std::ranges::max(all, {}, &dispatched::elements).elements;
}

}  // namespace

TEST_CASE("a dispatch is bounded by its work, however little memory it reads") {
  const auto x = vkx::ones<float>({1 << 17}, vkx::cpu());
  const vkx::lazy<float> gaps = x.unsqueeze(1) - x;
  for (const int axis : {0, 1}) {
    const auto cheap = dispatches_for(vkx::sum(gaps, axis));
    CHECK_EQ(most_elements(cheap), 1 << 30);
    CHECK_GE(cheap.size(), 16);
  }
  vkx::lazy<float> costly = gaps;
  for (int step = 0; step < 60; ++step) costly = vkx::abs(costly);
  CHECK_EQ(most_elements(dispatches_for(vkx::sum(costly, 1))), 1 << 27);
}

TEST_CASE("one item of a job is one dispatch, however large") {
  using namespace vkx::detail;
  const shader_job job{
      .name = "large", .print = nullptr, .items = 3, .invocations_each = std::int64_t{1} << 29};
  int pieces = 0;
  for_each_piece(job_pass{&job, 0, job.items}, {4, 1 << 27},
                 [&](const job_pass& piece) { pieces += piece.count == 1 ? 1 : 9; });
  CHECK_EQ(pieces, 3);
}

TEST_CASE("a reduction of middling size has workgroups for a hundred compute units") {
  const auto x = vkx::empty<float>({1024, 512}, vkx::cpu());
  const vkx::detail::shader_features gpu{.wanted_invocations = 1 << 16};
  CHECK_GE(dispatches_for(vkx::sum(x), gpu)[0].groups, 100);
  CHECK_GE(dispatches_for(vkx::sum(x.slice(range{0, 128})), gpu)[0].groups, 100);
  CHECK_GE(dispatches_for(vkx::sum(x, 0), gpu)[0].groups, 100);
  CHECK_GE(dispatches_for(vkx::sum(x.reshape({16, -1}), 1), gpu)[0].groups, 100);
}

TEST_CASE("quads follow a narrow output's words where single bytes would take atomics") {
  const auto mask = vkx::empty<float>({9, 101}, vkx::cpu()) > vkx::empty<float>({101}, vkx::cpu());
  CHECK(dispatches_for(mask)[0].is_skewed);
  CHECK_FALSE(dispatches_for(mask, {.stores_8_bits = true})[0].is_skewed);
}

DEVICE_TEST("narrow rows that start anywhere in a word are written, and nothing beside them") {
  for (const int length : {8, 9, 10, 11, 70}) {
    const auto numbers = vkx::cast<std::uint8_t>(vkx::arange<int>(1, length + 1));
    const auto padded = vkx::zeros<std::uint8_t>({5, 75});
    padded.slice(range{}, range{1, length + 1}).assign(numbers);
    std::vector<std::uint8_t> expected(std::size_t{5} * 75);
    for (auto row = expected.begin(); row != expected.end(); row += 75)
      std::iota(row + 1, row + 1 + length, 1);
    CHECK(padded.to_vector() == expected);
  }
}

TEST_CASE("an input is declared read-only unless an output has its storage") {
  using namespace vkx::detail;
  const auto x = vkx::ones<float>({4}, vkx::cpu());
  const auto other = x.clone();
  const auto source_of_copy_to = [&](const tensor<float>& target) {
    std::string source;
    shader_listing_into(source)->run(
        {space_of(x), nullptr, std::array{&elements_of(target)}, std::array{&elements_of(x)}});
    return source;
  };
  CHECK_NE(source_of_copy_to(other).find("readonly buffer Singles1"), std::string::npos);
  CHECK_EQ(source_of_copy_to(x).find("readonly"), std::string::npos);
}
