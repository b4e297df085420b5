#include "tools/kernels/catalogue.hpp"

#include <array>
#include <complex>
#include <vector>
#include <vkx/vkx.hpp>

namespace kernels {
namespace {

using namespace vkx;
using complex = std::complex<float>;

template <class T = float>
tensor<T> of(const shape& extents = {256, 1024}) {
  return empty<T>(extents);
}

/// Its last quad is not whole, so each store has a branch, into which a compiler would like to move the load.
tensor<float> strided() { return of({1023, 2}).slice(ellipsis, 0); }

void swap_strided() {
  const tensor<float> a = strided();
  const tensor<float> b = strided();
  tie(a, b).assign(b, a);
}

void adam() {
  const tensor<float> w = of(), m = of(), v = of(), g = of();
  const auto mean = 0.9F * m + 0.1F * g;
  const auto power = 0.999F * v + 0.001F * square(g);
  tie(w, m, v).assign(w - 1e-3F * mean / (sqrt(power) + 1e-8F), mean, power);
}

void tanh_chain() {
  const tensor<float> x = of();
  eval(tanh(1.5F * x + 0.25F) * sigmoid(of()) + x);
}

void stencil() {
  const tensor<float> x = of();
  eval(x + roll(x, 1, 0) + roll(x, -1, 0) + roll(x, 1, 1) + roll(x, -1, 1));
}

template <class T>
void layer_norm() {
  const tensor<T> x = of<T>({64, 4096});
  eval((x - mean(x, -1, keepdims)) * rsqrt(var(x, -1, keepdims) + 1e-5F));
}

void deep_gradient() {
  const auto model = [](lazy<float> h) {
    for (int layer = 0; layer < 8; ++layer) h = h + tanh(h - mean(h, -1, keepdims));
    return sum(square(h));
  };
  grad(model, of());
}

void gradient_of_take() {
  const tensor<std::int32_t> places = from_host(std::vector<std::int32_t>(4096));
  grad([&](const auto& x) { return sum(square(take(x, places, 0))); }, of({100}));
}

void densify() {
  const tensor<std::int64_t> places = from_host(std::vector<std::int64_t>{0, 1, 2}, {1, 3}, cpu());
  eval(to_dense(coo<float>(places, of({3}), {8})));
}

template <class T, int Order>
void determinants() {
  eval(det(of<T>({Order > 64 ? 1 : 1024, Order, Order})));
}

template <class T, int Order>
void factorisations() {
  const auto a = of<T>({Order > 32 ? 1 : 1024, Order, Order});
  eval(cholesky(a), solve_triangular(a, a, lower), eigh(a).eigenvectors, svd(a).u, svdvals(a));
}

template <class T>
void in_order() {
  const auto x = of<T>({64, 1000});
  eval(sort(x), topk(x, 8).indices, searchsorted(x.slice(0), x), cumsum(x, 1));
}

template <class T>
void spectra() {
  const auto x = of<T>({64, 840});
  eval(fft::fft2(of<std::complex<T>>({1024, 1024})), fft::irfft(fft::rfft(x), 840), fft::ifft(x));
}

void escape_times() {
  const auto turns = [](auto c) {
    return std::get<1>(while_loop([](auto z, auto) { return abs(z) <= 2; },
                                  [&](auto z, auto n) {
                                    return std::tuple{z * z + c, n + 1};
                                  },
                                  1000, c, 0));
  };
  eval(map(turns, of<complex>()));
}

template <class T>
void product() {
  eval(matmul(of<T>({1024, 256}), of<T>({256, 2048})));
}

void conv_gradients() {
  grad([](const auto& x, const auto& w) { return relu(conv(x, w, {.padding = {1}})); }, of({8, 32, 30, 30}),
       of({64, 32, 3, 3}));
}

void sparse_by_vector() {
  const tensor<std::int64_t> places = from_host(std::vector<std::int64_t>{0, 1, 1, 2}, {2, 2}, cpu());
  eval(matmul(coo<float>(places, of({2}), {8, 8}), of({8})));
}

constexpr auto entries = std::to_array<entry>({
    {"x + y", 24, [] { eval(of() + of()); }, 25},
    {"x / y", 89, [] { eval(of() / of()); }, 60},
    {"float16 x + y", 250, [] { eval(of<float16>() + of<float16>()); }, 40},
    {"tanh chain", 290, tanh_chain, 220},
    {"bfloat16 gelu", 230, [] { eval(gelu(of<bfloat16>())); }},
    {"sin", 720, [] { eval(sin(of())); }},
    {"pow", 1000, [] { eval(pow(of(), of())); }},
    {"double x / y", 330, [] { eval(of<double>() / of<double>()); }},
    {"double erfc", 1300, [] { eval(erfc(of<double>())); }},
    {"complex x / y", 780, [] { eval(of<complex>() / of<complex>()); }},
    {"complex double exp", 880, [] { eval(exp(of<std::complex<double>>())); }},
    {"int8 x * y", 38, [] { eval(of<std::int8_t>() * of<std::int8_t>()); }},
    {"int64 x % y", 3700, [] { eval(of<std::int64_t>() % of<std::int64_t>()); }},
    {"random normal", 900,
     [] {
       eval(random::normal<float>({256, 1024}, 1));
     }},
    {"mask of odd rows", 130,
     [] {
       eval(of({256, 1023}) > of({1023}));
     }},
    {"bias", 64, [] { eval(of() + of({1024})); }},
    {"transposed", 100,
     [] {
       eval(of({512, 512}).transpose() + of({512, 512}));
     }},
    {"stencil", 230, stencil},
    {"take", 95, [] { eval(take(of(), of<std::int32_t>({512}), 0)); }},
    {.name = "swap of strided views", .ceiling = 140, .run = swap_strided, .is_in_place = true},
    {.name = "adam in place", .ceiling = 250, .run = adam, .is_in_place = true},
    {"sum", 330, [] { eval(sum(square(of() - of()))); }},
    {"sum of columns", 120, [] { eval(sum(of(), 0)); }},
    {"argmax of rows", 560, [] { eval(argmax(of(), 1)); }},
    {"softmax", 1000,
     [] {
       eval(softmax(of({64, 4096}), -1));
     }},
    {"layer norm", 1200, layer_norm<float>},
    {"double layer norm", 1700, layer_norm<double>},
    {"gradient of 8 layers", 3100, deep_gradient},
    {"gradient of take", 480, gradient_of_take},
    {"sparse to dense", 35, densify},
    {"det 6", 1200, determinants<float, 6>, 1499},
    {"complex double det 6", 7800, determinants<std::complex<double>, 6>},
    {"det 32", 2100, determinants<float, 32>},
    {"det 64", 2400, determinants<float, 64>},
    {"det 1024", 2400, determinants<float, 1024>},
    {"complex double det 2048", 6400, determinants<std::complex<double>, 2048>},
    {"small factorisations", 1700, factorisations<float, 8>},
    {"large factorisations", 820, factorisations<float, 300>},
    {"complex factorisations", 3000, factorisations<std::complex<double>, 8>},
    {"sort, search and scan", 175, in_order<float>},
    {"the same in double", 290, in_order<double>},
    {"while_loop", 900, escape_times},
    {"fft", 1200, spectra<float>},
    {"fft in double", 1400, spectra<double>},
    {"matmul", 2600, product<float>},
    {"float16 matmul", 3600, product<float16>},
    {"int64 matmul", 3400, product<std::int64_t>},
    {"complex matmul", 2000, product<complex>},
    {"complex double matmul", 920, product<std::complex<double>>},
    {"transposed matmul", 2600,
     [] {
       eval(matmul(of({255, 1023}).transpose(), of({2047, 255}).transpose()));
     }},
    {"gelu of matmul", 2900, [] { eval(gelu(matmul(of({2048, 256}), of()) + of({1024}))); }},
    {"conv and its gradients", 1700, conv_gradients},
    {"sparse by vector", 120, sparse_by_vector},
    {"inv 100", 2300, [] { eval(inv(of({100, 100}))); }},
});

}  // namespace

std::span<const entry> catalogue() { return entries; }

}  // namespace kernels
