// Applies a fused chain to real numbers on every device, and compares the devices.
//
//   tanh_chain [input.npy] [--output result.npy] [--glsl]
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <string>
#include <vkx/vkx.hpp>

namespace {

struct options {
  std::string input;
  std::string output = "tanh_chain.npy";
  bool prints_shader = false;
} chosen;

auto chain(const vkx::tensor<float>& x) { return vkx::tanh(1.5F * x + 0.25F) * vkx::sigmoid(x) + x; }

vkx::tensor<float> read_input() {
  if (chosen.input.empty()) return vkx::linspace<float>(-8, 8, 1 << 22, vkx::cpu()).reshape({2048, -1});
  const auto numbers = vkx::load_npy<std::complex<float>>(chosen.input, vkx::cpu(), vkx::convert);
  if (vkx::any(vkx::imag(numbers) != 0).item())
    throw vkx::value_error(chosen.input + " holds complex numbers");
  return vkx::real(numbers);
}

/// Of a second run: the first one compiles the shader.
double milliseconds_for(const vkx::tensor<float>& y, const vkx::tensor<float>& x) {
  std::chrono::duration<double, std::milli> taken{};
  for (int run = 0; run < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    y.assign(chain(x));
    x.device().synchronize();
    taken = std::chrono::steady_clock::now() - start;
  }
  return taken.count();
}

}  // namespace

TEST_CASE("every device gives the same chain") {
  const vkx::tensor<float> x = read_input();
  const vkx::tensor<float> expected = chain(x);
  if (chosen.prints_shader) std::cout << vkx::glsl(chain(x)) << '\n';
  std::cout << "y = tanh(1.5 x + 0.25) * sigmoid(x) + x, for x of shape " << x.shape() << '\n'
            << expected << "\n\n";

  for (const vkx::device& dev : vkx::devices()) {
    const vkx::tensor<float> there = x.to(dev);
    const vkx::tensor<float> y = vkx::empty_like(there);
    const double taken = milliseconds_for(y, there);

    const vkx::tensor<float> back = y.to(vkx::cpu());
    const auto agrees = back == expected || (vkx::isnan(back) && vkx::isnan(expected));
    const vkx::tensor<float> difference = vkx::where(agrees, 0, vkx::abs(back - expected));
    std::cout << std::setw(10) << std::setprecision(3) << taken << " ms on " << dev.name()
              << "; largest difference from the CPU: " << (x.size() == 0 ? 0 : vkx::max(difference).item())
              << '\n';
    CHECK_FALSE(
        vkx::any(!(difference <= 1e-6F * vkx::maximum(vkx::abs(expected), 1)) && difference != 0).item());
  }

  vkx::save_npy(chosen.output, expected);
  std::cout << "Saved y in " << chosen.output << '\n';
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--glsl") {
      chosen.prints_shader = true;
    } else if (argument == "--output" && i + 1 < argc) {
      chosen.output = argv[++i];
    } else if (!argument.starts_with('-') && chosen.input.empty()) {
      chosen.input = argument;
    } else {
      std::cerr << "usage: tanh_chain [input.npy] [--output result.npy] [--glsl]\n";
      return 2;
    }
  }
  doctest::Context tests;
  tests.setOption("minimal", true);
  return tests.run();
}
