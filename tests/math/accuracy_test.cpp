// A quick sample of what tools/accuracy measures: special values, hard cases and seeded random operands.
#include <algorithm>

#include "tests/support/test.hpp"
#include "tools/accuracy/measure.hpp"

using namespace accuracy;

namespace {

void check_everywhere(const kernel_set& set, const kernel_set& sloppy_set) {
  std::vector<subject> subjects{on_model(sloppy_set)};
  for (const vkx::device& dev : test::devices()) subjects.push_back(on_device(set, dev));
  const report findings = measure(subjects, quick_count);
  CHECK_EQ(findings.size(), subjects.size() * set.kernels.size());
  for (const finding& found : findings) CHECK_MESSAGE(found.passes(), found.text());
}

double float_error(double result, truth expected, leniency excused = {}) {
  return error_of({1, 0, result, expected}, {"op", {}, 3, ulp_of::result}, float_format, excused);
}

}  // namespace

TEST_CASE("every float op is within its bound") { check_everywhere(float_kernels(), sloppy_float_kernels()); }

TEST_CASE("every double op is within its bound") {
  check_everywhere(double_kernels(), sloppy_double_kernels());
}

TEST_CASE("errors count in the last place of the true value") {
  CHECK_EQ(float_error(1 + 0x3p-23, 1), 3);
  CHECK_EQ(float_error(1, 1 - 0x1p-24), 1);
  CHECK_EQ(float_error(0, 0x5p-149), 5);
  CHECK_EQ(float_error(0, 0x5p-149, {.may_flush = true}), 0);
  CHECK_EQ(float_error(0, 0x1p-125, {.may_flush = true}), 0x1p23);
  CHECK_EQ(float_error(test::inf, 0x1p128 - 0x4p104), 4);
  CHECK_EQ(float_error(test::inf, 1e50), 0);
}

TEST_CASE("a wrong special value is infinitely wrong") {
  CHECK_EQ(float_error(0.0, -0.0), test::inf);
  CHECK_EQ(float_error(0x1p-149, 0), test::inf);
  CHECK_EQ(float_error(test::nan, 1), test::inf);
  CHECK_EQ(float_error(1, test::nan), test::inf);
  CHECK_EQ(float_error(std::numeric_limits<float>::max(), test::inf), test::inf);
}

TEST_CASE("the hardest angles include the known worst cases") {
  CHECK_GT(std::ranges::count(hardest_angles(float_format), 16367173 * 0x1p72), 0);
  CHECK_GT(std::ranges::count(hardest_angles(double_format), 6381956970095103 * 0x1p797), 0);
}
