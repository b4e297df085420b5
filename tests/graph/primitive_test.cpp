// A whole primitive, added from outside the library as docs/architecture.md describes.
#include "tests/support/test.hpp"
#include "vkx/codegen/job_source.hpp"

using namespace vkx;
using namespace vkx::detail;

namespace {

/// Adds to each element of a matrix the one that lies `places` before it in its row, if there is one.
struct echo {
  static constexpr auto name = "echo";

  const reducer* add;  ///< The op, for the element type.
  std::int64_t places;

  bool operator==(const echo&) const = default;

  void run(step& turn) const {
    const view input = turn.input(0);
    const view& result = turn.results.push_back(allocate_view(turn.executor, turn.space, input.type));
    execute_disjoint(turn.executor, {.space = result,
                                     .outputs = std::array{&result},
                                     .inputs = std::array{&input},
                                     .method = &method,
                                     .parameters = this});
  }

  template <class T>
  void loop(const view& result, const view& input) const {
    const std::int64_t length = input.extents[1];
    auto* const to = reinterpret_cast<T*>(result.host_address());
    const auto* const from = reinterpret_cast<const T*>(input.host_address());
    share_elements(input.size, input.size, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) {
        const T* const own = from + i / length * input.strides[0] + i % length * input.strides[1];
        const std::int64_t other = i % length - places;
        to[i] = other >= 0 && other < length ? *own + own[-places * input.strides[1]] : *own;
      }
    });
  }

  static void on_cpu(const launch& work) {
    const auto& own = *static_cast<const echo*>(work.parameters);
    own.add->type == dtype::float32 ? own.loop<float>(*work.outputs[0], *work.inputs[0])
                                    : own.loop<double>(*work.outputs[0], *work.inputs[0]);
  }

  /// An item is a row, with an invocation for each element.
  static bool on_gpu(shader_runner& gpu, const launch& work) {
    const auto& own = *static_cast<const echo*>(work.parameters);
    const view& input = *work.inputs[0];
    const std::array<shader_job::operand, 2> operands{{{work.outputs[0], true}, {&input, false}}};
    const std::array arguments{input.extents[1], input.strides[1], own.places};
    return gpu.dispatch({.name = name,
                         .print = print,
                         .subject = own.add,
                         .items = input.extents[0],
                         .invocations_each = input.extents[1],
                         .operands = operands,
                         .arguments = arguments});
  }

  static shader_source print(const shader_job& job, const shader_features& device) {
    const auto& add = *static_cast<const reducer*>(job.subject);
    const int bytes = facts(add.type).bytes;
    glsl_text::job_source source(job, device);
    source.add_function("add", add.trace, {bytes, bytes}, {bytes});
    return source.around(R"(BINDING0 To { WORDS0 to[]; };
BINDING1 From { WORDS1 from[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, length, stride, places; };
void main() {
  int row = invocation() / length, column = invocation() % length, other = column - places;
  if (row >= count) return;
  int start = first[1] + row * step[1];
  WORDS1 total = from[start + column * stride];
  if (other >= 0 && other < length) add(total, from[start + other * stride], total);
  to[first[0] + invocation()] = total;
}
)");
  }

  static constexpr routine method{name, on_cpu, on_gpu};
};

graph_value echoed(const graph_value& input, const echo& how, gradient_rule rule) {
  return result_of(make_node(how, *input, {&input, 1}, rule));
}

void echo_gradient(backward_step& turn) {
  const echo& own = primitive_of<echo>(*turn.source);
  turn.send(turn.input(0), echoed(turn.gradient, {own.add, -own.places}, echo_gradient));
}

template <expression E, class T = value_type_t<E>, class = instruction_set>
  requires std::floating_point<T>
auto echo_rows(const E& source, std::int64_t places) {
  if (source.rank() != 2) fail<shape_error>(echo::name, "shape ", source.shape(), " is not that of a matrix");
  return result_chain<T, E>(echoed(forget(as_chain(source)), {&reducer_for<add_op, T>, places},
                                   rule_if_needed<chain_t<E>, echo_gradient>));
}

}  // namespace

DEVICE_TEST("a new primitive runs, merges, explains itself, and has derivatives of any order") {
  const tensor<float> x = {{1, 2, 3}, {4, 5, 6}};
  CHECK_VALUES(echo_rows(x * 2, 1) + 1, 3, 7, 11, 9, 19, 23);
  CHECK_VALUES(echo_rows(x.transpose(), -1), 5, 4, 7, 5, 9, 6);
  CHECK_VALUES(echo_rows(tensor<double>{{1, 0x1p-40}}, 1), 1.0, 1 + 0x1p-40);
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(echo_rows(x, 1) + echo_rows(x, 1)); }), 2);
  CHECK_NE(vkx::explain(echo_rows(x, 1)).find("1. echo over (2, 3)"), std::string::npos);
  const auto slope = [](auto v) {
    return std::get<0>(vkx::grad([](auto u) { return echo_rows(u, 1) * u; }, v));
  };
  CHECK_VALUES(slope(x), 4, 8, 8, 13, 20, 17);
  CHECK_VALUES(std::get<0>(vkx::grad(slope, x)), 3, 4, 3, 3, 4, 3);
}
