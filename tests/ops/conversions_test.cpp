// What each processor has instructions of its own for, against plain C++.
#include <random>

#include "tests/support/test.hpp"

using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;

namespace {

/// Of every magnitude, with those just beside halfway between two floats.
std::vector<uint64_t> hard_integers() {
  std::vector<uint64_t> all{0, UINT64_MAX, UINT64_MAX / 2};
  std::mt19937_64 random(1);
  for (int shift = 0; shift < 40; ++shift) {
    const uint64_t halfway = (random() >> 39 | 1 << 24 | 1) << shift;
    for (const uint64_t each : {halfway - 1, halfway, halfway + 1, random() >> shift})
      all.insert(all.end(), {each, 0 - each});
  }
  return all;
}

template <class To, class From>
void check_cast(const std::vector<From>& values) {
  CHECK(vkx::cast<To>(vkx::from_host(values)).to_vector() == std::vector<To>(values.begin(), values.end()));
}

template <class From>
void check_casts_from() {
  const std::vector<uint64_t> bits = hard_integers();
  const std::vector<From> values(bits.begin(), bits.end());
  check_cast<float>(values);
  check_cast<double>(values);
  check_cast<std::conditional_t<sizeof(From) == 4, int64_t, int32_t>>(values);
}

}  // namespace

DEVICE_TEST("integers convert with one rounding") {
  check_casts_from<int32_t>();
  check_casts_from<uint32_t>();
  check_casts_from<int64_t>();
  check_casts_from<uint64_t>();
}

DEVICE_TEST("floats truncate to integers of the other width") {
  check_cast<uint32_t, double>({0.9, 4294967295.5, 2147483648.5, 7});
  check_cast<int32_t, double>({-0.9, -2147483648.5, 2147483647.5, -7.5});
  check_cast<uint64_t, float>({0.9F, 0x1.fffffep63F, 0x1p32F, 7.5F});
  check_cast<int64_t, float>({-0.9F, -0x1p63F, 0x1.fffffep62F, -7.5F});
}

DEVICE_TEST("64-bit products wrap") {
  const std::vector<uint64_t> a = hard_integers();
  const std::vector<uint64_t> b(a.rbegin(), a.rend());
  std::vector<uint64_t> products(a.size());
  std::transform(a.begin(), a.end(), b.begin(), products.begin(), std::multiplies{});
  CHECK((vkx::from_host(a) * vkx::from_host(b)).to_vector() == products);
}

CPU_TEST("vectors convert every float16, and every value halfway between two, as single values do") {
  std::vector<vkx::float16> all;
  std::vector<float> beside;
  for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
    all.push_back(std::bit_cast<vkx::float16>(static_cast<std::uint16_t>(bits)));
    const float next = std::bit_cast<vkx::float16>(static_cast<std::uint16_t>(bits + 1));
    const float halfway = (all.back() + (std::isinf(next) ? std::copysign(65536.0F, next) : next)) / 2;
    beside.insert(beside.end(),
                  {std::nextafter(halfway, -test::inf), halfway, std::nextafter(halfway, test::inf)});
  }
  const auto widened = test::values_of(vkx::cast<float>(vkx::from_host(all, vkx::cpu())));
  CHECK((widened == test::exactly(std::vector<float>(all.begin(), all.end()))));
  const auto narrowed = test::values_of(vkx::cast<vkx::float16>(vkx::from_host(beside, vkx::cpu())));
  CHECK((narrowed == test::exactly(std::vector<vkx::float16>(beside.begin(), beside.end()))));
}
