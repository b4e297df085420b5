// Fourier transforms of the usual kinds of shape.
#include <complex>

#include "bench/harness.hpp"

namespace {

using spectrum = vkx::tensor<std::complex<float>>;

void add(const std::string& workload, const vkx::shape& extents, bool is_planar = false) {
  bench::add_vkx(workload, 16 * extents[0] * extents[1], [=](const vkx::device& dev) {
    const spectrum x = vkx::make_complex(bench::data(extents, 1, dev), bench::data(extents, 2, dev));
    return [=, y = vkx::empty_like(x)] { y.assign(is_planar ? vkx::fft::fft2(x) : vkx::fft::fft(x)); };
  });
  if (is_planar) return;
  bench::add_vkx("r" + workload, 8 * extents[0] * extents[1], [=](const vkx::device& dev) {
    return [x = bench::data(extents, 1, dev),
            y = vkx::empty<std::complex<float>>({extents[0], extents[1] / 2 + 1}, dev)] {
      y.assign(vkx::fft::rfft(x));
    };
  });
}

void add_workloads() {
  add("fft_rows1024", {2048 * bench::scale, 1024});
  add("fft_rows1000", {2048 * bench::scale, 1000});
  add("fft_rows4099", {256 * bench::scale, 4099});
  add("fft_long", {1, bench::large / 4});
  add("fft2", {1024 * bench::scale, 1024}, true);
}

const bench::suite listed(add_workloads);

}  // namespace
