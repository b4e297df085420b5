// What the GPU benchmark times. torch_peer.py has the same workloads under the same names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

#include "bench/gpu/hand_written.hpp"

namespace bench::gpu {

/// Gives the device one run's work, and does not wait for it.
using runner = std::function<void()>;

struct contender {
  std::string name;
  runner run;
};

struct workload {
  std::string name;
  std::int64_t bytes;  ///< The least that it has to move.
  /// Makes the data, which the contenders share. vkx comes first.
  std::function<std::vector<contender>()> prepare;
};

using floats = vkx::tensor<float>;
using contenders = std::vector<contender>;

inline floats normal(const vkx::shape& extents, unsigned seed) {
  return vkx::random::normal<float>(extents, seed);
}

/// Two inputs and a destination.
struct squares {
  floats x;
  floats y;
  floats z;

  explicit squares(std::int64_t side)
      : x(normal({side, side}, 1)), y(normal({side, side}, 2)), z(vkx::empty_like(x)) {}

  /// Joins `others`, having checked that it computes what the first one does.
  contenders beside_hand_written(const char* formula, contenders others) const {
    others[0].run();
    const floats own = vkx::empty_like(z);
    hand_written::run(formula, own, x, y);
    if (!vkx::all(vkx::abs(own - z) < 1e-4F).item())
      throw vkx::error("a hand-written shader disagrees with vkx");
    others.push_back({"hand-written", [formula, *this] { hand_written::run(formula, z, x, y); }});
    return others;
  }
};

/// Times `work(x, y, z)`, which moves that many squares.
workload on_squares(const char* name, std::int64_t side, int moved, const auto& work) {
  return {name, 4 * side * side * moved, [=] {
            return contenders{{"vkx", [work, t = squares(side)] { work(t.x, t.y, t.z); }}};
          }};
}

inline contenders add(const squares& t) {
  return t.beside_hand_written(hand_written::add, {{"vkx", [t] { t.z.assign(t.x + t.y); }}});
}

inline contenders chain(const squares& t) {
  const auto fused = [t] { t.z.assign(vkx::tanh(1.5F * t.x + 0.25F) * vkx::sigmoid(t.y) + t.x); };
  const auto op_by_op = [t, s = vkx::empty_like(t.z)] {
    t.z.assign(1.5F * t.x);
    t.z += 0.25F;
    t.z.assign(vkx::tanh(t.z));
    s.assign(vkx::sigmoid(t.y));
    t.z *= s;
    t.z += t.x;
  };
  return t.beside_hand_written(hand_written::chain, {{"vkx", fused}, {"vkx, op by op", op_by_op}});
}

inline contenders adam(const squares& t) {
  return {{"vkx", [w = t.x, g = t.y, m = vkx::zeros_like(t.x), v = vkx::ones_like(t.x)] {
             const auto mean = 0.9F * m + 0.1F * g;
             const auto power = 0.999F * v + 0.001F * vkx::square(g);
             vkx::tie(w, m, v).assign(w - 1e-3F * mean / (vkx::sqrt(power) + 1e-8F), mean, power);
           }}};
}

/// A step of diffusion on a periodic grid.
inline void diffuse(const floats& x, const floats& /*y*/, const floats& z) {
  using vkx::roll;
  z.assign(0.2F * (x + roll(x, 1, 0) + roll(x, -1, 0) + roll(x, 1, 1) + roll(x, -1, 1)));
}

inline void layer_norm(const floats& x, const floats& /*y*/, const floats& z) {
  z.assign((x - vkx::mean(x, -1, vkx::keepdims)) * vkx::rsqrt(vkx::var(x, -1, vkx::keepdims) + 1e-5F));
}

inline void softmax_of_short_rows(const floats& x, const floats& /*y*/, const floats& z) {
  z.reshape({-1, 128}).assign(vkx::softmax(x.reshape({-1, 128}), -1));
}

inline contenders gelu_in_float16(const squares& t) {
  const vkx::tensor<vkx::float16> x = vkx::cast<vkx::float16>(t.x);
  return {{"vkx", [x, z = vkx::empty_like(x)] { z.assign(vkx::gelu(x)); }}};
}

/// Rows of an odd length, so that most of them start inside a word.
inline contenders odd_mask(std::int64_t side) {
  return {{"vkx", [x = normal({side, side - 1}, 1), limit = normal({side - 1}, 2),
                   z = vkx::empty<bool>({side, side - 1})] { z.assign(x > limit); }}};
}

inline contenders product(const squares& t) {
  const floats own = vkx::empty_like(t.z);
  hand_written::multiply(own, t.x, t.y);
  if (!vkx::all(vkx::abs(own - vkx::matmul(t.x, t.y)) < 1e-2F).item())
    throw vkx::error("a hand-written shader disagrees with vkx");
  return {{"vkx", [t] { t.z.assign(vkx::matmul(t.x, t.y)); }},
          {"hand-written", [t] { hand_written::multiply(t.z, t.x, t.y); }}};
}

inline contenders convolution(std::int64_t images) {
  return {{"vkx", [x = normal({images, 32, 56, 56}, 1), w = normal({32, 32, 3, 3}, 2)] {
             vkx::eval(vkx::conv(x, w, {.padding = {1}}));
           }}};
}

/// Five entries a row, near the diagonal.
inline contenders sparse_by_vector(std::int64_t rows) {
  const auto entries = vkx::arange<std::int64_t>(5 * rows, vkx::cpu());
  const vkx::csr<float> a(5 * vkx::arange<std::int64_t>(rows + 1, vkx::cpu()), entries / 5 + entries % 5,
                          normal({5 * rows}, 1), {rows, rows + 4});
  return {{"vkx", [a, x = normal({rows + 4}, 2)] { vkx::eval(vkx::matmul(a, x)); }}};
}

inline workload upload(std::int64_t count) {
  return {"upload", 4 * count, [=] {
            return contenders{{"vkx", [x = normal({count}, 1).to(vkx::cpu())] {
                                 static_cast<void>(x.to(vkx::default_device()));
                               }}};
          }};
}

inline workload determinants(std::int64_t count, std::int64_t order) {
  return {"det" + std::to_string(order), 4 * count * order * order, [=] {
            return contenders{{"vkx", [a = normal({count, order, order}, 1)] { vkx::eval(vkx::det(a)); }}};
          }};
}

/// On `side` x `side` floats of the default device. The first is the device's own copy.
inline std::vector<workload> workloads(std::int64_t side) {
  const std::int64_t square_bytes = 4 * side * side;
  using in = const floats&;
  return {
      on_squares("copy", side, 2, [](in x, in, in z) { z.assign(x); }),
      {"add", 3 * square_bytes, [=] { return add(squares(side)); }},
      on_squares("small_add", 640, 3, [](in x, in y, in z) { z.assign(x + y); }),
      on_squares("divide", side, 3, [](in x, in y, in z) { z.assign(x / y); }),
      on_squares("tanh", side, 2, [](in x, in, in z) { z.assign(vkx::tanh(x)); }),
      {"chain", 3 * square_bytes, [=] { return chain(squares(side)); }},
      {"adam", 7 * square_bytes, [=] { return adam(squares(side)); }},
      on_squares("bias_gelu", side, 2, [](in x, in y, in z) { z.assign(vkx::gelu(x + y.slice(0))); }),
      {"gelu_float16", square_bytes, [=] { return gelu_in_float16(squares(side)); }},
      {"odd_mask", 5 * side * (side - 1), [=] { return odd_mask(side); }},
      on_squares("transpose_add", side, 3, [](in x, in y, in z) { z.assign(x.transpose() + y); }),
      on_squares("stencil", side, 2, &diffuse),
      on_squares("squared_distance", side, 2,
                 [](in x, in y, in) { vkx::eval(vkx::sum(vkx::square(x - y))); }),
      on_squares("small_sum", 512, 1, [](in x, in, in) { vkx::eval(vkx::sum(x)); }),
      on_squares("small_sum_columns", 512, 1, [](in x, in, in) { vkx::eval(vkx::sum(x, 0)); }),
      on_squares("sum_rows", side, 1, [](in x, in, in) { vkx::eval(vkx::sum(x, 1)); }),
      on_squares("sum_short_rows", side, 1,
                 [](in x, in, in) {
                   vkx::eval(vkx::sum(x.reshape({-1, 4}), 1));
                 }),
      on_squares("sum_columns", side, 1, [](in x, in, in) { vkx::eval(vkx::sum(x, 0)); }),
      on_squares("softmax", side, 2, [](in x, in, in z) { z.assign(vkx::softmax(x, -1)); }),
      on_squares("softmax_short_rows", side, 2, &softmax_of_short_rows),
      on_squares("layer_norm", side, 2, &layer_norm),
      determinants(side * side / 64, 4),
      determinants(side * side / 64, 6),
      determinants(side * side / 8192, 32),
      determinants(1, 1024),
      {"matmul", 3 * square_bytes / 4, [=] { return product(squares(side / 2)); }},
      on_squares("dense_gelu", side / 4, 3,
                 [](in x, in y, in z) { z.assign(vkx::gelu(vkx::matmul(x, y) + y.slice(0))); }),
      on_squares(
          "matmul_batch", side / 2, 3,
          [](in x, in y, in z) {
            z.reshape({-1, 16, 16}).assign(vkx::matmul(x.reshape({-1, 16, 16}), y.reshape({-1, 16, 16})));
          }),
      on_squares("matvec", side, 1, [](in x, in y, in) { vkx::eval(vkx::matmul(x, y.slice(0))); }),
      {"conv3x3", side / 128 * 8 * 32 * 56 * 56, [=] { return convolution(side / 128); }},
      {"spmv", 52 * side * side / 16, [=] { return sparse_by_vector(side * side / 16); }},
      upload(side * side),
  };
}

}  // namespace bench::gpu
