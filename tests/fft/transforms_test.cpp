// Fourier transforms, against their definition in a wider type.
#include <complex>
#include <numbers>

#include "tests/support/test.hpp"

namespace fft = vkx::fft;
using vkx::tensor;
using narrow = std::complex<float>;

namespace {

template <class R>
tensor<std::complex<R>> noise(const vkx::shape& extents) {
  return vkx::make_complex(vkx::random::normal<R>(extents, 1), vkx::random::normal<R>(extents, 2));
}

/// By halving an even length, and otherwise by the definition.
std::vector<std::complex<long double>> spectrum_of(const std::vector<std::complex<long double>>& x) {
  const std::size_t n = x.size();
  std::vector<std::complex<long double>> roots(n);
  std::vector<std::complex<long double>> y(n);
  for (std::size_t k = 0; k < n; ++k)
    roots[k] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n);
  if (n % 2 != 0) {
    for (std::size_t i = 0; i < n * n; ++i) y[i / n] += x[i % n] * roots[i / n * (i % n) % n];
    return y;
  }
  std::array<std::vector<std::complex<long double>>, 2> halves;
  for (std::size_t k = 0; k < n; ++k) halves[k % 2].push_back(x[k]);
  for (auto& half : halves) half = spectrum_of(half);
  for (std::size_t k = 0; k < n; ++k) y[k] = halves[0][k % (n / 2)] + roots[k] * halves[1][k % (n / 2)];
  return y;
}

/// Over the norm of `wanted`, which may be longer.
template <class T, class U>
double error_of(const std::vector<T>& found, const std::vector<U>& wanted) {
  long double gaps = 0;
  long double all = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    gaps += std::norm(std::complex<long double>(found[i]) - std::complex<long double>(wanted.at(i)));
    all += std::norm(wanted[i]);
  }
  return static_cast<double>(std::sqrt(gaps / all));
}

template <class R>
void check_length(std::int64_t n) {
  INFO("length ", n);
  const double bound = 2 * std::numeric_limits<R>::epsilon() * std::log2(n);
  const tensor<std::complex<R>> x = noise<R>({n});
  const tensor<R> reals = vkx::real(x);
  const auto exact = [](const auto& values) { return spectrum_of({values.begin(), values.end()}); };
  const tensor<std::complex<R>> y = fft::fft(x);
  const tensor<std::complex<R>> half = fft::rfft(reals);
  CHECK_LE(error_of(y.to_vector(), exact(x.to_vector())), bound);
  CHECK_LE(error_of(fft::ifft(y).to_vector(), x.to_vector()), bound);
  CHECK_EQ(half.size(), n / 2 + 1);
  CHECK_LE(error_of(half.to_vector(), exact(reals.to_vector())), bound);
  CHECK_LE(error_of(fft::irfft(half, n).to_vector(), reals.to_vector()), bound);
}

}  // namespace

DEVICE_TEST("smooth, prime and long lengths") {
  for (const std::int64_t n : {1, 2, 11, 26, 105, 840, 307, 10080}) check_length<float>(n);
  for (const std::int64_t n : {13, 840, 4096}) check_length<double>(n);
}

DEVICE_TEST("known answers") {
  const auto impulse = vkx::zeros<float>({65537});
  impulse[1].assign(1);
  CHECK_LT(std::abs(fft::fft(impulse)[50000].item() - narrow(0.08113854F, 0.99670283F)), 2e-6);
  CHECK(vkx::allclose(fft::irfft(vkx::from_host({narrow(7), narrow(-2, 1.7320508F)}), 3),
                      tensor<float>{1, 2, 4}));
  CHECK_VALUES(fft::irfft(vkx::from_host({narrow(4, 9), narrow(0), narrow(8, 9), narrow(5)}), 4), 3, -1, 3,
               -1);
  CHECK_VALUES(fft::irfft(tensor<float>{4}, 4), 1, 1, 1, 1);
  CHECK_VALUES(fft::fftfreq<float>(5, 0.1), 0, 2, 4, -4, -2);
  CHECK_VALUES(fft::rfftfreq<float>(4), 0, 0.25F, 0.5F);
  CHECK_VALUES(fft::fftshift(tensor<int>{{0, 1, 2}, {3, 4, 5}}), 5, 3, 4, 2, 0, 1);
  CHECK_VALUES(fft::ifftshift(tensor<int>{{0, 1, 2}, {3, 4, 5}}, 1), 1, 2, 0, 4, 5, 3);
  CHECK_EQ(vkx::eval(fft::rfft(vkx::zeros<float>({0, 22}))).shape(), vkx::shape{0, 12});
  CHECK_REFUSES(fft::fft(vkx::zeros<float>({2, 0})), vkx::shape_error, "not 0");
}

DEVICE_TEST("any axis of a batch, each row on its own") {
  const tensor<narrow> x = noise<float>({19, 26, 3});
  x.slice(0, 0, 0).assign(test::nan);
  const tensor<narrow> y = fft::fft(x, 1);
  for (const auto& [i, j] : {std::pair{0, 1}, {7, 0}, {18, 2}})
    CHECK(vkx::allclose(y.slice(i, vkx::range{}, j), fft::fft(x.slice(i, vkx::range{}, j)), 0, 1e-5));
  const tensor<float> image = vkx::random::normal<float>({2, 105, 840}, 3);
  const tensor<narrow> whole = fft::fft2(image);
  CHECK(vkx::allclose(fft::rfft2(image), whole.slice(vkx::ellipsis, vkx::range{0, 421}), 0, 1e-3));
  CHECK(vkx::allclose(fft::rfft(image, 1)[1].transpose()[5], fft::rfft(image[1].transpose()[5]), 0, 1e-4));
  CHECK(vkx::allclose(fft::irfft2(fft::rfft2(image), 840), image, 0, 1e-5));
  CHECK(vkx::allclose(fft::ifftn(fft::fftn(image)), image, 0, 1e-5));
  CHECK_EQ(test::dispatches_of(dev,
                               [&] {
                                 whole.assign(fft::rfft(image).slice(vkx::ellipsis, vkx::range{0, 1}));
                               }),
           2);
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(fft::ifft(whole)); }), 1);
}

DEVICE_TEST("gradients are adjoints, to the second order") {
  using value = vkx::lazy<float>;
  for (const std::int64_t n : {2, 11, 26}) {
    const tensor<float> x = vkx::random::normal<float>({n}, 1);
    const tensor<narrow> filter = noise<float>({n});
    const auto linear = [&](const value& v) -> value {
      return fft::irfft(fft::rfft(v) * filter.slice(vkx::range{0, n / 2 + 1}), n) +
             vkx::imag(fft::ifft(fft::fft(v) * filter));
    };
    // The squared norm of A x has the gradient 2 transpose(A) A x.
    const auto energy = [&](const value& v) -> value { return vkx::sum(vkx::square(linear(v))); };
    const tensor<float> other = vkx::random::normal<float>({n}, 5);
    const auto slope = [&](const value& v) -> value {
      return vkx::sum(std::get<0>(vkx::grad(energy, v)) * other);
    };
    const float expected = 2 * vkx::sum(linear(x) * linear(other)).item();
    CHECK_EQ(slope(x).item(), doctest::Approx(expected).epsilon(1e-4));
    CHECK_EQ(vkx::sum(std::get<0>(vkx::grad(slope, x)) * x).item(), doctest::Approx(expected).epsilon(1e-4));
  }
}
