// Every expected text is what NumPy 2.5's str() gives for the same array.
#include "tests/support/comma_locale.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;
using namespace std::complex_literals;

namespace {

std::string str(const vkx::expression auto& e) {
  std::ostringstream out;
  out << e;
  return out.str();
}

template <class T>
std::string scalar_str(T value) {
  return str(vkx::full<T>({}, value));
}

}  // namespace

DEVICE_TEST("integers and bools line up on the right") {
  CHECK_EQ(str(tensor<std::int8_t>{{1, -128}, {65, 4}}), "[[   1 -128]\n [  65    4]]");
  CHECK_EQ(str(tensor<std::uint64_t>{~0ULL, 0}), "[18446744073709551615                    0]");
  CHECK_EQ(str(tensor<bool>{true, false}), "[ True False]");
  CHECK_EQ(str(vkx::arange<int>(4).reshape({2, 1, 2})), "[[[0 1]]\n\n [[2 3]]]");
  CHECK_EQ(str(vkx::empty<int>({2, 0})), "[]");
}

DEVICE_TEST("floats share a notation and show the digits that their type has") {
  CHECK_EQ(str(tensor<float>{0.1, -2.25, 30} * 1), "[ 0.1  -2.25 30.  ]");
  CHECK_EQ(str(tensor<double>{1.0 / 3, -0.0}), "[ 0.33333333 -0.        ]");
  CHECK_EQ(str(tensor<float>{0.001, 1.5, test::nan}), "[1.0e-03 1.5e+00     nan]");
  CHECK_EQ(str(tensor<double>{1e-300, 1}), "[1.e-300 1.e+000]");
  CHECK_EQ(str(tensor<float>{1, -test::inf}), "[  1. -inf]");
  CHECK_EQ(str(tensor<vkx::float16>{0.1, 3.14159}), "[0.1  3.14]");
  CHECK_EQ(str(tensor<vkx::bfloat16>{0.1, 3.14159}), "[0.1  3.14]");
  CHECK_EQ(str(vkx::from_host({1.5 + 2i, -1.0 - 0.25i})), "[ 1.5+2.j   -1. -0.25j]");
}

DEVICE_TEST("rank 0 prints as a scalar") {
  CHECK_EQ(scalar_str(true), "True");
  CHECK_EQ(scalar_str(2.0F), "2.0");
  CHECK_EQ(scalar_str(1.0 / 3), "0.3333333333333333");
  CHECK_EQ(scalar_str(1e-5F), "1e-05");
  CHECK_EQ(scalar_str(test::inf), "inf");
  CHECK_EQ(scalar_str(1.0 - 2.5i), "(1-2.5j)");
  CHECK_EQ(scalar_str(2i), "2j");
}

DEVICE_TEST("long rows wrap, and large tensors show their edges") {
  CHECK_EQ(str(vkx::arange<int>(100, 120)),
           "[100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117\n 118 119]");
  CHECK_EQ(str(vkx::arange<std::int16_t>(2002).reshape({2, -1})),
           "[[   0    1    2 ...  998  999 1000]\n [1001 1002 1003 ... 1999 2000 2001]]");
  // Far more elements than memory could hold.
  CHECK_EQ(str(vkx::arange<std::uint8_t>(10).broadcast_to({1LL << 40, 10}).transpose()),
           "[[0 0 0 ... 0 0 0]\n [1 1 1 ... 1 1 1]\n [2 2 2 ... 2 2 2]\n ...\n"
           " [7 7 7 ... 7 7 7]\n [8 8 8 ... 8 8 8]\n [9 9 9 ... 9 9 9]]");
}

DEVICE_TEST("the locale changes nothing") {
  const test::comma_locale commas;
  CHECK_EQ(str(tensor<double>{1234.5, 2000}), "[1234.5 2000. ]");
  CHECK_EQ(str(tensor<int>{1234567}), "[1234567]");
}
