// What an error bound does not say: results that must be exact. The kernels are those of tools/accuracy.
#include "tests/support/test.hpp"
#include "tools/accuracy/measure.hpp"

using namespace accuracy;

namespace {

using values = std::vector<double>;
constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// In that format, on each device and on the model of a sloppy one.
void check_in(const number_format& format, const std::string& op, const sample& operands,
              const values& expected) {
  const bool is_float = format.digits == float_format.digits;
  std::vector<subject> subjects{on_model(is_float ? sloppy_float_kernels() : sloppy_double_kernels())};
  for (const vkx::device& dev : test::devices()) {
    subjects.push_back(on_device(is_float ? float_kernels() : double_kernels(), dev));
  }
  for (const subject& each : subjects) {
    INFO(op, " of ", std::string(format.name), " on ", each.place);
    CHECK_EQ(test::exactly<double>(each.set.kernels.at(op)(operands, each.dev)),
             test::exactly<double>(expected));
  }
}

void check(const std::string& op, const values& x, const values& y, const values& expected) {
  for (const number_format& format : {float_format, double_format}) check_in(format, op, {x, y}, expected);
}

void check(const std::string& op, const values& x, const values& expected) { check(op, x, {}, expected); }

}  // namespace

TEST_CASE("saturating functions reach their limits without overflowing") {
  const values x{100, -100, not_a_number, 89, -1000, inf, -inf};
  for (const char* op : {"tanh", "erf"}) check(op, x, {1, -1, not_a_number, 1, -1, 1, -1});
  for (const char* op : {"gelu", "gelu_tanh", "hardswish"})
    check(op, x, {100, -0.0, not_a_number, 89, -0.0, inf, -0.0});
  check("sigmoid", {89, -1000, 0, inf, -inf}, {1, 0, 0.5, 1, 0});
  check_in(float_format, "gelu_tanh", {{-14, 20}, {}}, {-0.0, 20});
}

TEST_CASE("the functions that give 1 at 0 give it exactly") {
  for (const char* op : {"exp", "exp2", "cos", "cosh", "erfc"}) check(op, {0.0, -0.0}, {1, 1});
}

TEST_CASE("pow takes a negative base to whole exponents only") {
  check("pow", {-2, -2, 0, -1, 1}, {3, 0.5, 0, inf, not_a_number}, {-8, not_a_number, 1, 1, 1});
}

TEST_CASE("a power that the type can hold is exact") {
  for (const number_format& format : {float_format, double_format}) {
    sample operands;
    values powers;
    for (int whole = 2; whole < 300; ++whole) {
      const double base = whole;
      double power = 1;
      for (int n = 0; n <= 20 && power < std::ldexp(1, format.digits); ++n, power *= base) {
        const double exponent = n;
        operands.x.insert(operands.x.end(), {base, -base / 64, base * base});
        operands.y.insert(operands.y.end(), {exponent, exponent, exponent / 2});
        powers.insert(powers.end(), {power, std::ldexp(n % 2 == 0 ? power : -power, -6 * n), power});
      }
    }
    check_in(format, "pow", operands, powers);
  }
}

TEST_CASE("roots and logarithms of exact powers are exact") {
  values whole;
  values cubes;
  values powers_of_two;
  for (int i = -126; i <= 127; ++i) {
    whole.push_back(i);
    cubes.push_back(i * i * i);
    powers_of_two.push_back(std::ldexp(1, i));
  }
  check("cbrt", cubes, whole);
  check("exp2", whole, powers_of_two);
  check("log2", powers_of_two, whole);
  check("log10", {1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  check("hypot", {3, 0x3p120, 0x3p-120}, {4, 0x4p120, 0x4p-120}, {5, 0x5p120, 0x5p-120});
}
