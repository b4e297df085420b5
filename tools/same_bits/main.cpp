// Prints a hash of each floating-point op's results on the CPU, and fails if another device has other bits.
// tools/check-reproducible compares the hashes of several builds.
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <iostream>
#include <limits>
#include <random>
#include <vector>
#include <vkx/vkx.hpp>

#include "tools/accuracy/complex.hpp"
#include "tools/accuracy/op_table.hpp"

namespace {

using vkx::tensor;

constexpr std::size_t count = 1 << 14;
bool are_all_same = true;

template <class Real>
using word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

/// Made of bits, so that no arithmetic of the build under test goes into them. Most are near 1, a quarter
/// have any size within 2^`reach`, and the first are the special values in all pairs.
template <class Real>
std::vector<Real> operands(unsigned seed, int reach) {
  using limits = std::numeric_limits<Real>;
  constexpr std::array<Real, 8> specials{
      0, -Real{0}, 1, -1, 2, limits::infinity(), -limits::infinity(), limits::quiet_NaN()};
  constexpr int point = limits::digits - 1;
  constexpr auto sign_and_fraction = std::bit_cast<word<Real>>(-Real{0}) | ((word<Real>{1} << point) - 1);
  std::mt19937_64 random(seed);
  std::vector<Real> values;
  for (std::size_t i = 0; i < 64; ++i) values.push_back(specials[seed % 2 == 0 ? i / 8 : i % 8]);
  while (values.size() < count) {
    const int spread = random() % 4 == 0 ? reach : 6;
    const auto exponent =
        static_cast<word<Real>>(limits::max_exponent - 1 - spread + random() % (2 * spread + 1));
    values.push_back(
        std::bit_cast<Real>(static_cast<word<Real>>((random() & sign_and_fraction) | exponent << point)));
  }
  return values;
}

/// All NaNs count as one. A number whose last bits are worth less than a normal one counts as zero, as a term
/// that one device flushes may be part of it.
template <class Real>
word<Real> bits_of(Real x) {
  constexpr Real least = 4 * std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon();
  if (std::isnan(x)) return ~word<Real>{0};
  return std::bit_cast<word<Real>>(std::abs(x) >= least ? x : std::copysign(Real{0}, x));
}

template <class Real>
using results_on = std::function<std::vector<Real>(const vkx::device&)>;

template <class Real>
void compare(const char* type, const char* op, const results_on<Real>& run) {
  const std::vector<Real> expected = run(vkx::cpu());
  std::uint64_t hash = 0;
  for (const Real value : expected) hash = std::rotl((hash ^ bits_of(value)) * 0x9e3779b97f4a7c15, 29);
  std::cout << type << ' ' << op << ' ' << std::hex << hash << '\n';
  for (const vkx::device& dev : vkx::devices()) {
    const std::vector<Real> found = dev.is_cpu() ? expected : run(dev);
    std::size_t differences = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (bits_of(found[i]) == bits_of(expected[i]) || differences++ > 0) continue;
      std::cerr << type << ' ' << op << ", result " << i << ": " << std::hexfloat << expected[i]
                << " on the CPU, but " << found[i] << " on " << dev << '\n';
    }
    if (differences > 1) std::cerr << "  and " << differences - 1 << " more\n";
    are_all_same = are_all_same && differences == 0;
  }
}

template <class Real>
void compare_real(const char* type) {
  constexpr int reach = std::numeric_limits<Real>::max_exponent - 2;
  const auto check = [&](const char* op, const auto& call) {
    const auto run = [&](const vkx::device& dev) {
      return call(vkx::from_host(operands<Real>(0, reach), dev),
                  vkx::from_host(operands<Real>(1, reach), dev))
          .to_vector();
    };
    compare<typename decltype(run(vkx::cpu()))::value_type>(type, op, run);
  };
  accuracy::for_each_op([&]<class Row>(const Row& row) {
    if constexpr (Row::arity == 1) {
      check(row.name, [&](const auto& x, const auto& /*y*/) { return row.call(x); });
    } else {
      check(row.name, row.call);
    }
  });
#define CHECK(formula) \
  check(#formula, [](const tensor<Real>& x, [[maybe_unused]] const tensor<Real>& y) { return formula; })
  CHECK(x * y + x - y);
  CHECK(floor(x) + round(y));
  CHECK(fmod(x, y));
  CHECK(remainder(x, y));
  CHECK(floor_divide(x, y));
  CHECK(reciprocal(x));
  CHECK(vkx::cast<Real>(vkx::cast<vkx::float16>(x)));
  CHECK(vkx::cast<float>(vkx::cast<vkx::bfloat16>(x)));
  CHECK(vkx::cast<float>(x));
  CHECK(vkx::cast<Real>(vkx::cast<std::int32_t>(x) * 40'503));
  CHECK(vkx::cast<Real>(vkx::cast<std::uint64_t>(x) * 0x9e3779b97f4a7c15));
  CHECK(vkx::random::normal<Real>(x.shape(), 1, x.device()));
#undef CHECK
}

template <class Real>
void compare_complex(const char* type) {
  using complex = std::complex<Real>;
  constexpr int reach =
      std::numeric_limits<Real>::max_exponent / 5;  // the square of the parts' ratio is normal
  const auto check = [&](const char* op, const auto& call) {
    compare<Real>(type, op, [&](const vkx::device& dev) {
      const auto part = [&](unsigned seed) { return vkx::from_host(operands<Real>(seed, reach), dev); };
      const tensor<complex> result =
          call(eval(make_complex(part(0), part(1))), eval(make_complex(part(3), part(2))));
      std::vector<Real> parts;
      for (const complex each : result.to_vector()) {
        // Beside a NaN, the other part may take that NaN's sign.
        const bool has_nan = std::isnan(each.real()) || std::isnan(each.imag());
        for (const Real own : {each.real(), each.imag()}) parts.push_back(has_nan ? std::abs(own) : own);
      }
      return parts;
    });
  };
#define CHECK(formula) \
  check(#formula,      \
        [](const tensor<complex>& z, [[maybe_unused]] const tensor<complex>& w) { return formula; });
#define CHECK_FUNCTION(name) CHECK(name(z))
  // clang-format off
  CHECK(z * w) CHECK(z / w) CHECK(pow(z, w)) CHECK(make_complex(abs(z), angle(z)))
  CHECK(sign(z)) CHECK(expm1(z)) CHECK(log2(z)) CHECK(log1p(z))
  ACCURACY_COMPLEX_FUNCTIONS(CHECK_FUNCTION)
  // clang-format on
#undef CHECK_FUNCTION
#undef CHECK
}

}  // namespace

int main() try {
  vkx::default_device();  // it throws if VKX_DEVICE asks for one that is missing
  for (const vkx::device& dev : vkx::devices()) std::cerr << "on " << dev << '\n';
  compare_real<float>("float32");
  compare_real<double>("float64");
  compare_complex<float>("complex64");
  compare_complex<double>("complex128");
  return are_all_same ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
