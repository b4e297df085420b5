#include "tools/accuracy/measure.hpp"

#include <sstream>

#include "tools/accuracy/op_table.hpp"
#include "tools/accuracy/precise.hpp"

namespace accuracy {
namespace {

struct judged_op : claim {
  int arity;
  truth (*oracle)(double x, double y);
};

template <class Row>
truth consult_oracle(double x, double y) {
  constexpr decltype(Row::oracle) oracle;
  if constexpr (Row::arity == 1) {
    return static_cast<truth>(oracle(precise(x)));
  } else {
    return static_cast<truth>(oracle(precise(x), precise(y)));
  }
}

std::vector<judged_op> judged_ops() {
  std::vector<judged_op> ops;
  for_each_op([&]<class Row>(const Row& row) { ops.push_back({row, Row::arity, consult_oracle<Row>}); });
  return ops;
}

}  // namespace

subject on_device(const kernel_set& set, const vkx::device& dev) {
  // Linking with -ffast-math turns subnormals off.
  return {set, dev, dev.is_cpu() ? "CPU" : "Vulkan", {!dev.is_cpu() || set.is_fast_math, set.is_fast_math}};
}

subject on_model(const kernel_set& sloppy_set) {
  return {sloppy_set, vkx::cpu(), "model", {.may_flush = true}};
}

void keep_worst(finding& worst, const outcome& seen, double error) {
  if (error <= worst.error) return;
  std::ostringstream out;
  out.precision(17);
  out << "(" << seen.x << ", " << seen.y << ") gave " << seen.result << " for " << seen.expected;
  worst.error = error;
  worst.evidence = out.str();
}

report measure(const std::vector<subject>& subjects, std::size_t count, const std::string& only) {
  const number_format& format = subjects.at(0).set.format;
  report findings;
  for (const judged_op& op : judged_ops()) {
    if (!only.empty() && only != op.name) continue;
    const sample operands = sample_for(op, op.arity, format, count);
    std::vector<truth> expected(operands.x.size());
    std::transform(operands.x.begin(), operands.x.end(), operands.y.begin(), expected.begin(), op.oracle);

    const double bound = format.digits < float_format.digits ? std::min(op.bound, 1.0) : op.bound;
    for (const subject& each : subjects) {
      const std::vector<double> results = each.set.kernels.at(op.name)(operands, each.dev);
      finding& worst = findings.emplace_back(finding{op.name, format.name, each.place, bound});
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const outcome seen{operands.x[i], operands.y[i], results.at(i), expected[i]};
        keep_worst(worst, seen, error_of(seen, op, format, each.excused));
      }
    }
  }
  return findings;
}

}  // namespace accuracy
