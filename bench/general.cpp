// Awkward shapes, other element types and composite ops, each beside Eigen on the same threads.
#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "bench/harness.hpp"
#include "examples/tone_curve.hpp"

namespace {

using bench::large;
using bench::side;
using vkx::range;
using vkx::shape;
using vkx::tensor;

template <class T, int Columns = Eigen::Dynamic>
using rows_of = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, Columns, Eigen::RowMajor>>;

template <class T>
auto run_of(T* first, std::int64_t count) {
  return Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>(first, count);
}

/// `own(x, y, z)` and `eigen(x, y, z, rows)` both write `z`. Eigen gets pointers to one thread's rows.
template <class In = float, class Out = In>
void compare(const char* workload, const shape& inputs, int inputs_read, const shape& output, const auto& own,
             const auto& eigen) {
  const std::int64_t in_size = vkx::detail::checked_size(workload, inputs);
  const std::int64_t out_size = vkx::detail::checked_size(workload, output);
  const std::int64_t bytes =
      inputs_read * in_size * std::int64_t{sizeof(In)} + out_size * std::int64_t{sizeof(Out)};
  const auto input = [=](unsigned seed, const vkx::device& dev) {
    return vkx::eval(vkx::cast<In>(std::integral<In> ? vkx::eval(128 + 50 * bench::data(inputs, seed))
                                                     : bench::data(inputs, seed)))
        .to(dev);
  };
  bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
    return [=, x = input(1, dev), y = input(2, dev), z = vkx::zeros<Out>(output, dev)] { own(x, y, z); };
  });
  bench::add(workload, "Eigen", bytes, [=] {
    return [=, x = input(1, vkx::cpu()), y = input(2, vkx::cpu()), z = vkx::zeros<Out>(output, vkx::cpu())] {
      bench::on_threads(output[0], [&](std::int64_t first, std::int64_t rows) {
        const std::int64_t skipped = first * (in_size / inputs[0]);
        eigen(x.data() + skipped, y.data() + skipped, z.data() + first * (out_size / output[0]), rows);
      });
    };
  });
}

void add_layer_norm(const char* workload, std::int64_t columns) {
  const shape matrix{large / columns, columns};
  compare(
      workload, matrix, 1, matrix,
      [](auto& x, auto&, auto& z) {
        z.assign((x - vkx::mean(x, -1, vkx::keepdims)) / vkx::sqrt(vkx::var(x, -1, vkx::keepdims) + 1e-5F));
      },
      [=](float* x, float*, float* z, auto rows) {
        for (std::int64_t at = 0; at < rows * columns; at += columns) {
          const auto deviation = run_of(x + at, columns) - run_of(x + at, columns).mean();
          run_of(z + at, columns) = deviation / std::sqrt(deviation.square().mean() + 1e-5F);
        }
      });
}

void add_functions() {
  const shape matrix{large / side, side};
  compare(
      "tanh_in_cache", {large / 256}, 1, {large / 256},
      [](auto& x, auto&, auto& z) { z.assign(vkx::tanh(x)); },
      [](float* x, float*, float* z, auto n) { run_of(z, n) = run_of(x, n).tanh(); });
  compare(
      "cube", {large}, 1, {large}, [](auto& x, auto&, auto& z) { z.assign(vkx::pow(x, 3)); },
      [](float* x, float*, float* z, auto n) { run_of(z, n) = run_of(x, n).cube(); });
  compare(
      "bias_gelu", matrix, 1, matrix, [](auto& x, auto& y, auto& z) { z.assign(vkx::gelu(x + y.slice(0))); },
      [](float* x, float* y, float* z, auto rows) {
        for (std::int64_t at = 0; at < rows * side; at += side) {
          const auto sum = run_of(x + at, side) + run_of(y, side);
          run_of(z + at, side) = 0.5F * sum * (1 + (sum * 0.70710678F).erf());
        }
      });
  add_layer_norm("layer_norm", side);
  add_layer_norm("layer_norm_128", 128);
}

/// Eigen cannot vectorise casts and selects,
/// so they have statements of their own, on blocks that stay in the cache.
void tone_map_with_eigen(std::uint8_t* from, std::uint8_t* /*unused*/, std::uint8_t* to,
                         std::int64_t pixels) {
  using block = Eigen::Array<float, 1024, 1>;
  using example::exposure;
  for (std::int64_t at = 0; at < 4 * pixels; at += 1024) {
    block x = run_of(from + at, 1024).cast<float>() / 255;
    block curved = ((x + 0.055F) / 1.055F).pow(2.4F);
    x = exposure * (x <= 0.04045F).select(x / 12.92F, curved);
    x = x * (1 + x / (exposure * exposure)) / (1 + x);
    curved = 1.055F * x.pow(1 / 2.4F) - 0.055F;
    x = (x <= 0.0031308F).select(12.92F * x, curved);
    x = (255 * x).rint().min(255);
    run_of(to + at, 1024) = x.cast<std::uint8_t>();
    rows_of<std::uint8_t, 4>(to + at, 256, 4).col(3) = rows_of<std::uint8_t, 4>(from + at, 256, 4).col(3);
  }
}

void add_types() {
  compare<std::uint8_t>(
      "tone_map", {large / 8, 4}, 1, {large / 8, 4},
      [](auto& x, auto&, auto& z) { z.assign(example::tone_mapped(x)); }, &tone_map_with_eigen);
  compare<double>(
      "haversine", {large / 4}, 2, {large / 4},
      [](auto& lat, auto& lon, auto& z) {
        z.assign(vkx::asin(
            vkx::sqrt(vkx::square(vkx::sin(lat * 0.5)) + vkx::cos(lat) * vkx::square(vkx::sin(lon * 0.5)))));
      },
      [](double* lat, double* lon, double* z, auto n) {
        const auto a = run_of(lat, n);
        run_of(z, n) =
            ((a * 0.5).sin().square() + a.cos() * (run_of(lon, n) * 0.5).sin().square()).sqrt().asin();
      });
  compare<std::uint8_t>(
      "sign_of_bytes", {4 * large}, 1, {4 * large}, [](auto& x, auto&, auto& z) { z.assign(vkx::sign(x)); },
      [](std::uint8_t* x, std::uint8_t*, std::uint8_t* z, auto n) {
        run_of(z, n) = run_of(x, n).min(std::uint8_t{1});
      });
  compare<std::uint8_t, float>(
      "bytes_to_float", {large}, 1, {large}, [](auto& x, auto&, auto& z) { z.assign(x * 0.004F - 0.5F); },
      [](std::uint8_t* x, std::uint8_t*, float* z, auto n) {
        run_of(z, n) = run_of(x, n).template cast<float>() * 0.004F - 0.5F;
      });
  compare<float, double>(
      "float_to_double", {large}, 2, {large},
      [](auto& x, auto& y, auto& z) { z.assign(vkx::cast<double>(x) * y); },
      [](float* x, float* y, double* z, auto n) {
        run_of(z, n) = run_of(x, n).template cast<double>() * run_of(y, n).template cast<double>();
      });
}

void add_layouts() {
  const std::int64_t points = large / 3;
  compare(
      "unaligned", {large}, 2, {large - 5},
      [](auto& x, auto& y, auto& z) {
        z.assign(x.slice(range{1, -4}) * y.slice(range{3, -2}));
      },
      [](float* x, float* y, float* z, auto n) { run_of(z, n) = run_of(x + 1, n) * run_of(y + 3, n); });
  compare(
      "odd_rows", {large / 203, 203}, 1, {large / 203, 201},
      [](auto& x, auto&, auto& z) {
        z.assign(x.slice(range{}, range{.start = 2}) - x.slice(range{}, range{.stop = -2}));
      },
      [](float* x, float*, float* z, auto n) {
        const rows_of<float> all(x, n, 203);
        rows_of<float>(z, n, 201) = all.rightCols(201) - all.leftCols(201);
      });
  compare(
      "xyz_scaled", {points, 3}, 1, {points, 3},
      [=](auto& x, auto& y, auto& z) {
        z.assign(x * y.reshape({-1, 1}).slice(range{0, points}));
      },
      [](float* x, float* y, float* z, auto n) {
        rows_of<float, 3>(z, n, 3) = rows_of<float, 3>(x, n, 3).colwise() * run_of(y, n);
      });
  compare(
      "xyz_columns", {points, 3}, 1, {points},
      [](auto& x, auto&, auto& z) { z.assign(x.slice(range{}, 0) * x.slice(range{}, 2)); },
      [](float* x, float*, float* z, auto n) {
        const rows_of<float, 3> all(x, n, 3);
        run_of(z, n) = all.col(0) * all.col(2);
      });
  compare(
      "xyz_lengths", {points, 3}, 1, {points},
      [](auto& x, auto&, auto& z) { z.assign(vkx::sqrt(vkx::sum(x * x, -1))); },
      [](float* x, float*, float* z, auto n) {
        run_of(z, n) = rows_of<float, 3>(x, n, 3).square().rowwise().sum().sqrt();
      });
}

const bench::suite functions(add_functions);
const bench::suite types(add_types);
const bench::suite layouts(add_layouts);

}  // namespace
