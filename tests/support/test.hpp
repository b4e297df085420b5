// What every test file includes.
#pragma once

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <sstream>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

namespace test {

inline constexpr float inf = std::numeric_limits<float>::infinity();
inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();

/// The CPU and the best Vulkan device. Throws if there is no Vulkan device, unless VKX_TEST_MODE is "cpu".
std::vector<vkx::device> devices();

/// Runs `body` with each of those as the default device.
void on_each_device(void (*body)(const vkx::device&));

/// The message of the `Error` that `action` throws, or a note that it did not.
template <class Error>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// How many dispatches or passes `work` takes.
inline std::int64_t dispatches_of(const vkx::device& dev, const std::function<void()>& work) {
  const std::int64_t before = dev.stats().dispatches;
  work();
  return dev.stats().dispatches - before;
}

/// Values that are equal only if they are the same: NaN matches NaN, and 0 does not match -0.
template <class T>
struct exactly {
  std::vector<T> values;

  exactly(std::initializer_list<T> given) : values(given) {}
  explicit exactly(std::vector<T> given) : values(std::move(given)) {}

  std::string text() const {
    std::ostringstream out;
    out.precision(17);
    for (const T& value : values) {
      if constexpr (std::integral<T>) {
        out << +value << ' ';
      } else if constexpr (vkx::detail::complex_element<T>) {
        out << '(' << unsigned_nan(value.real()) << ',' << unsigned_nan(value.imag()) << ") ";
      } else {
        out << unsigned_nan(value) << ' ';
      }
    }
    return out.str();
  }

  friend bool operator==(const exactly& a, const exactly& b) { return a.text() == b.text(); }
  friend std::ostream& operator<<(std::ostream& out, const exactly& list) { return out << list.text(); }

 private:
  static double unsigned_nan(double value) { return std::isnan(value) ? double{nan} : value; }
};

template <vkx::expression E>
exactly<vkx::value_type_t<E>> values_of(const E& e) {
  return exactly<vkx::value_type_t<E>>(e.to_vector());
}

}  // namespace test

#define DEVICE_TEST_NAMED(name, body)             \
  static void body(const vkx::device&);           \
  TEST_CASE(name) { test::on_each_device(body); } \
  static void body([[maybe_unused]] const vkx::device& dev)

/// A test case that runs once for each device, which it sees as `dev` and as the default.
#define DEVICE_TEST(name) DEVICE_TEST_NAMED(name, DOCTEST_ANONYMOUS(device_test_))

/// A test case that uses no other device, and so is left out of a second run on another driver.
#define CPU_TEST(name) TEST_CASE(name* doctest::skip(std::getenv("VKX_TEST_WITHOUT_CPU") != nullptr))

/// CHECK_VALUES(expression, 1, 2, 3): its elements, in row-major order.
#define CHECK_VALUES(e, ...)                                         \
  do {                                                               \
    const auto actual_values = test::values_of(e);                   \
    CHECK_EQ(actual_values, (decltype(actual_values){__VA_ARGS__})); \
  } while (false)

/// CHECK_REFUSES(statement, error type, part of the message).
#define CHECK_REFUSES(statement, Error, words)                                                 \
  do {                                                                                         \
    const std::string thrown = test::message_of<Error>([&] { static_cast<void>(statement); }); \
    CHECK_MESSAGE(thrown.find(words) != std::string::npos, thrown);                            \
  } while (false)
