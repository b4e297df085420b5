// A whole primitive, added from outside the library as docs/architecture.md describes: a shift of rows.
#include "tests/support/test.hpp"
#include "vkx/codegen/glsl_function.hpp"

namespace vkx::detail {
namespace {

/// Element `i` of each row moves to `i + places`, and zeros move in. It takes matrices of 4-byte elements.
struct shift {
  static constexpr auto name = "shift";

  std::int64_t places;

  bool operator==(const shift&) const = default;

  void run(step& turn) const {
    const view input = turn.input(0);
    const view& result = turn.results.push_back(allocate_view(turn.executor, turn.space, input.type));
    execute_disjoint(turn.executor, {.space = result,
                                     .outputs = std::array{&result},
                                     .inputs = std::array{&input},
                                     .method = &method,
                                     .parameters = this});
  }

  static std::int64_t places_of(const launch& work) {
    return static_cast<const shift*>(work.parameters)->places;
  }

  static void on_cpu(const launch& work) {
    const view& input = *work.inputs[0];
    const std::int64_t length = input.extents[1];
    auto* const to = reinterpret_cast<float*>(work.outputs[0]->host_address());
    const auto* const from = reinterpret_cast<const float*>(input.host_address());
    for (std::int64_t i = 0; i < input.size; ++i) {
      const std::int64_t column = i % length - places_of(work);
      to[i] = column >= 0 && column < length ? from[i / length * input.strides[0] + column * input.strides[1]]
                                             : 0;
    }
  }

  /// An item is a row, with an invocation for each element.
  static bool on_gpu(shader_runner& gpu, const launch& work) {
    const view& input = *work.inputs[0];
    const std::array<shader_job::operand, 2> operands{{{work.outputs[0], true}, {&input, false}}};
    const std::array arguments{input.extents[1], input.strides[1], places_of(work)};
    return gpu.dispatch({.name = name,
                         .print = print,
                         .items = input.extents[0],
                         .invocations_each = input.extents[1],
                         .operands = operands,
                         .arguments = arguments});
  }

  static shader_source print(const shader_job& job) {
    return {glsl_text::job_header(job, false) + R"(BINDING0 To { uint to[]; };
BINDING1 From { uint from[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, length, stride, places; };
void main() {
  int row = invocation() / length, column = invocation() % length - places;
  if (row >= count) return;
  bool is_inside = column >= 0 && column < length;
  to[first[0] + invocation()] = is_inside ? from[first[1] + row * step[1] + column * stride] : 0u;
}
)"};
  }

  static constexpr routine method{name, on_cpu, on_gpu};
};

graph_value shifted(const graph_value& input, std::int64_t places, gradient_rule rule) {
  return result_of(make_node(shift{places}, *input, {&input, 1}, rule));
}

void shift_gradient(backward_step& turn) {
  turn.send(turn.input(0), shifted(turn.gradient, -primitive_of<shift>(*turn.source).places, shift_gradient));
}

template <expression E, class = instruction_set>
  requires std::same_as<value_type_t<E>, float>
auto shift_rows(const E& source, std::int64_t places) {
  if (source.rank() != 2)
    fail<shape_error>(shift::name, "shape ", source.shape(), " is not that of a matrix");
  return result_chain<float, E>(
      shifted(forget(as_chain(source)), places, rule_if_needed<chain_t<E>, shift_gradient>));
}

}  // namespace
}  // namespace vkx::detail

using vkx::tensor;
using vkx::detail::shift_rows;

DEVICE_TEST("a new primitive runs, merges, explains itself, and has derivatives of any order") {
  const tensor<float> x = {{1, 2, 3}, {4, 5, 6}};
  CHECK_VALUES(shift_rows(x * 2, 1) + 1, 1, 3, 5, 1, 9, 11);
  CHECK_VALUES(shift_rows(x.transpose(), -1), 4, 0, 5, 0, 6, 0);
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(shift_rows(x, 1) + shift_rows(x, 1)); }), 2);
  CHECK_NE(vkx::explain(shift_rows(x, 1)).find("1. shift over (2, 3)"), std::string::npos);
  const auto slope = [](auto v) {
    return std::get<0>(vkx::grad([](auto u) { return shift_rows(u, 1) * u; }, v));
  };
  CHECK_VALUES(slope(x), 2, 4, 2, 5, 10, 5);
  CHECK_VALUES(std::get<0>(vkx::grad(slope, x)), 1, 2, 1, 1, 2, 1);
}
