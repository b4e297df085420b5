// Promotion, scalars, casts, and the storage of narrow types.
#include <array>

#include "tests/support/op_table.hpp"

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t,
    std::uint8_t;
using vkx::bfloat16, vkx::cast, vkx::float16, vkx::range, vkx::tensor;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

namespace {

template <class T>
[[maybe_unused]] const tensor<T> of;

template <class T, class E>
constexpr bool gives = std::same_as<vkx::value_type_t<E>, T>;

/// Rows and columns are in the order of `dtype`, and each entry is a place in it, in hexadecimal.
constexpr std::array<std::string_view, 15> promotions{
    "0123456789abcde",  // bool
    "11335577-9abcde",  // int8
    "2323456789abcde",  // uint8
    "33335577-9abcde",  // int16
    "4545456789abcde",  // uint16
    "55555577-9abcde",  // int32
    "6767676789abcde",  // uint32
    "77777777-9abcde",  // int64
    "8-8-8-8-89abcde",  // uint64
    "9999999999bbcde",  // float16
    "aaaaaaaaababcde",  // bfloat16
    "bbbbbbbbbbbbcde",  // float32
    "cccccccccccccee",  // float64
    "ddddddddddddede",  // complex64
    "eeeeeeeeeeeeeee",  // complex128
};

constexpr bool promotes_by_the_table() {
  using vkx::detail::dtype;
  for (std::size_t a = 0; a < promotions.size(); ++a) {
    for (std::size_t b = 0; b < promotions.size(); ++b) {
      const auto common = vkx::detail::promote(static_cast<dtype>(a), static_cast<dtype>(b));
      if ((common ? promotions[0][static_cast<std::size_t>(*common)] : '-') != promotions[a][b]) return false;
    }
  }
  return true;
}
static_assert(promotes_by_the_table());

// Scalars are weak.
static_assert(gives<float, decltype(of<float> * 0.5 + 1)> && gives<float16, decltype(of<float16> * 0.5)>);
static_assert(gives<uint8_t, decltype(of<uint8_t> + 1LL)> && gives<int64_t, decltype(of<bool> + 1)>);
static_assert(gives<complex64, decltype(of<float> * complex128{})>);
static_assert(gives<complex128, decltype(of<double> * complex64{})>);
static_assert(gives<float, decltype(of<int> * 0.5F)> && gives<double, decltype(of<int> * 0.5)>);
static_assert(gives<double, decltype(where(of<bool>, 0.1, 0.2))>);

// Ops that change the type.
static_assert(gives<float, decltype(true_divide(of<int16_t>, 300000))>);
static_assert(gives<double, decltype(true_divide(of<int>, of<int>))> && gives<int, decltype(of<int> / 2)>);
static_assert(gives<float, decltype(copysign(of<int8_t>, -1))> && gives<int, decltype(floor(of<int>))>);
static_assert(gives<bool, decltype(~of<bool> & of<bool>)> && gives<int8_t, decltype(of<bool> << true)>);
static_assert(gives<float, decltype(abs(of<complex64>))> && gives<double, decltype(angle(of<complex128>))>);
static_assert(gives<complex64, decltype(make_complex(of<float16>, 1.0))>);
static_assert(gives<complex128, decltype(make_complex(of<float>, of<double>))>);

/// Writes every run of up to nine elements, at several strides, and checks all the elements around it.
template <class T>
void check_neighbours() {
  constexpr int length = 48;
  const auto source = vkx::arange<float>(1, 10);
  for (const int step : {1, 2, 3, -1}) {
    for (int start = 10; start < 14; ++start) {
      for (const int count : {1, 2, 3, 5, 9}) {
        const auto target = vkx::full<T>({length}, 77);
        target.slice(range{start, start + count * step, step}).assign(cast<T>(source.slice(range{0, count})));
        std::vector<T> expected(length, T(77));
        for (int i = 0, at = start; i < count; ++i, at += step)
          expected[static_cast<std::size_t>(at)] = T(i + 1);
        CHECK_MESSAGE(target.to_vector() == expected, start, " + ", step, " * [0, ", count, ")");
      }
    }
  }
}

/// The values halfway between neighbours of `T`, and the floats next to those.
template <class T>
void check_rounding(int first_bits, int infinity_bits) {
  const auto value = [](int bits) -> float { return std::bit_cast<T>(static_cast<uint16_t>(bits)); };
  std::vector<float> given;
  std::vector<float> expected;
  for (int bits = first_bits; bits + 1 < infinity_bits; ++bits) {
    const float tie = value(bits) + (value(bits + 1) - value(bits)) / 2;
    given.insert(given.end(), {std::nextafter(tie, 0.0F), -tie, std::nextafter(tie, test::inf)});
    expected.insert(expected.end(), {value(bits), -value(bits + bits % 2), value(bits + 1)});
  }
  const std::vector<T> rounded = cast<T>(vkx::from_host(given)).to_vector();
  CHECK(std::vector<float>(rounded.begin(), rounded.end()) == expected);
}

}  // namespace

DEVICE_TEST("an integer scalar must fit in arithmetic, and compares exactly") {
  const tensor<uint8_t> bytes = {0, 44, 255};
  CHECK_REFUSES(bytes + 300, vkx::value_error, "operator+: the scalar 300 does not fit uint8");
  CHECK_REFUSES(bytes & -1, vkx::value_error, "-1 does not fit uint8");
  const tensor<int64_t> large = {-1, 1LL << 53, (1LL << 53) + 1};
  const auto [wrapped, equal, above, below, odd, all_ones] = test::together(
      bytes + 255, bytes == 300, bytes > -1, 256 <= bytes, large == (1LL << 53) + 1, large == ~0ULL);
  CHECK_VALUES(wrapped, 255, 43, 254);
  CHECK_VALUES(equal, false, false, false);
  CHECK_VALUES(above, true, true, true);
  CHECK_VALUES(below, false, false, false);
  CHECK_VALUES(odd, false, false, true);
  CHECK_VALUES(all_ones, false, false, false);
}

DEVICE_TEST("a float saturates into an integer, and NaN gives 0") {
  const tensor<float> x = {-test::inf, -1.9, 200.9, 0x1p31, 0x1p63, test::inf, test::nan};
  const auto [i8, u16, i32, u32, truth] =
      test::together(cast<int8_t>(x), cast<uint16_t>(x), cast<int32_t>(x), cast<uint32_t>(x), cast<bool>(x));
  CHECK_VALUES(i8, -128, -1, 127, 127, 127, 127, 0);
  CHECK_VALUES(u16, 0, 0, 200, 65535, 65535, 65535, 0);
  CHECK_VALUES(i32, INT32_MIN, -1, 200, INT32_MAX, INT32_MAX, INT32_MAX, 0);
  CHECK_VALUES(u32, 0, 0, 200, 1U << 31, UINT32_MAX, UINT32_MAX, 0);
  CHECK_VALUES(truth, true, true, true, true, true, true, true);
  const auto [i64, u64] = test::together(cast<int64_t>(x), cast<uint64_t>(cast<double>(x)));
  CHECK_VALUES(i64, INT64_MIN, -1, 200, 1LL << 31, INT64_MAX, INT64_MAX, 0);
  CHECK_VALUES(u64, 0, 0, 200, 1ULL << 31, 1ULL << 63, UINT64_MAX, 0);
}

DEVICE_TEST("a cast there and back keeps its rounding") {
  const auto [through_float, through_int, int_through_float] = test::together(
      cast<double>(cast<float>(tensor<double>{1 + 0x1p-40})), cast<float>(cast<int>(tensor<float>{-2.75F})),
      cast<int>(cast<float>(tensor<int>{(1 << 24) + 1})));
  CHECK_VALUES(through_float, 1);
  CHECK_VALUES(through_int, -2);
  CHECK_VALUES(int_through_float, 1 << 24);
}

DEVICE_TEST("16-bit floats round to nearest even, once") {
  check_rounding<float16>(0, 0x7c00);
  check_rounding<bfloat16>(0x80, 0x7f80);

  // Each is just past a tie, by less than a float can tell.
  constexpr int64_t past_tie = (1LL << 60) + (1LL << 52) + 1;
  const tensor<float16> one = {1};
  const auto [from_double, from_int, from_long, stored, rounded_early] = test::together(
      cast<float16>(tensor<double>{1 + 0x1p-11 + 0x1p-40}),
      cast<bfloat16>(tensor<int>{-(1 << 30) - (1 << 22) - 1}), cast<bfloat16>(tensor<int64_t>{past_tie}),
      one + 0x1p-11 + 0x1p-11, cast<float16>(one + 0x1p-11) + 0x1p-11);
  CHECK_VALUES(from_double, 1 + 0x1p-10);
  CHECK_VALUES(from_int, -0x1p30 - 0x1p23);
  CHECK_VALUES(from_long, 0x1p60 + 0x1p53);
  CHECK_VALUES(stored, 1 + 0x1p-10);
  CHECK_VALUES(rounded_early, 1);
  CHECK_EQ(float{bfloat16(past_tie)}, 0x1p60 + 0x1p53);
  CHECK_EQ(float{bfloat16(UINT64_MAX)}, 0x1p64);
  CHECK_EQ(float{float16(65519)}, 65504);
  CHECK_EQ(float{float16(65520)}, test::inf);
}

DEVICE_TEST("one kernel mixes every width") {
  const auto i = vkx::arange<int64_t>(-20, 21);
  const auto bytes = vkx::arange<int8_t>(-20, 21);
  const auto halves = vkx::arange<float16>(-20, 21);
  const auto before = dev.stats();
  const auto [narrow, mixed, z] =
      test::together(cast<uint8_t>(i) + cast<uint8_t>(bytes), where(i < 0, bytes * halves, cast<double>(i)),
                     make_complex(halves, i > bytes));
  if (dev.stats().cpu_fallbacks == before.cpu_fallbacks)
    CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);
  for (int at = 0, value = -20; at < 41; ++at, ++value) {
    CHECK_EQ(narrow.slice(at).item(), static_cast<uint8_t>(2 * value));
    CHECK_EQ(mixed.slice(at).item(), value < 0 ? value * value : value);
    CHECK_EQ(z.slice(at).item(), complex64(static_cast<float>(value)));
  }
}

DEVICE_TEST("a narrow store never touches its neighbours") {
  const auto flags = vkx::zeros<bool>({9});
  flags.slice(range{1, 6}).assign(true);
  CHECK_VALUES(flags, false, true, true, true, true, true, false, false, false);
  check_neighbours<uint8_t>();
  check_neighbours<float16>();
}

TEST_CASE("narrow results too large for the cache are whole, from any offset") {
  constexpr int64_t length = (int64_t{1} << 24) + 70;
  std::vector<uint8_t> given(length);
  for (std::size_t i = 0; i < given.size(); ++i) given[i] = static_cast<uint8_t>(i % 251);
  const auto target = vkx::full<uint8_t>({length + 4}, 77, vkx::cpu());
  target.slice(range{3, -1}).assign(~vkx::borrow(given.data(), {length}));
  for (uint8_t& value : given) value = static_cast<uint8_t>(~value);
  given.insert(given.begin(), 3, 77);
  given.push_back(77);
  CHECK(target.to_vector() == given);
}
