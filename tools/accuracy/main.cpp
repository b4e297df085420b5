// Measures the worst error of each op, and fails if one is beyond its bound.
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

#include "tools/accuracy/complex.hpp"
#include "tools/accuracy/measure.hpp"
#include "tools/accuracy/sweep.hpp"

namespace accuracy {
namespace {

constexpr auto usage =
    R"(usage: accuracy SUITE [--op NAME] [--count N] [--stride N] [--write docs/accuracy.md]
  real    float and double against MPFR, with N random operands an op
  short   float16 and bfloat16 against MPFR
  complex both complex types against MPC, with N random operands an op
  sweep   every float, or every Nth block of them, on the CPU
)";

struct options {
  std::string suite;
  std::string op;
  std::size_t count = 1U << 18;
  std::uint32_t stride = 1;
  std::string page;
};

using listener = std::function<void(const finding&)>;

std::uint32_t positive_number(const std::string& text) {
  const bool is_number =
      !text.empty() && text.size() <= 9 && text.find_first_not_of("0123456789") == std::string::npos;
  if (!is_number || std::stoi(text) == 0) throw std::invalid_argument(text + " is not a positive number");
  return static_cast<std::uint32_t>(std::stoi(text));
}

options parse(const std::vector<std::string>& arguments) {
  if (arguments.size() % 2 == 0) throw std::invalid_argument(usage);
  options chosen;
  chosen.suite = arguments[0];
  for (std::size_t i = 1; i < arguments.size(); i += 2) {
    const std::string& value = arguments[i + 1];
    if (arguments[i] == "--op") {
      chosen.op = value;
    } else if (arguments[i] == "--count") {
      chosen.count = positive_number(value);
    } else if (arguments[i] == "--stride") {
      chosen.stride = positive_number(value);
    } else if (arguments[i] == "--write") {
      chosen.page = value;
    } else {
      throw std::invalid_argument(usage);
    }
  }
  if (!chosen.page.empty() && (!chosen.op.empty() || chosen.stride != 1)) {
    throw std::invalid_argument("--write takes a whole suite: leave out --op and --stride");
  }
  return chosen;
}

void measure_everywhere(const kernel_set& set, const std::vector<subject>& others, const options& chosen,
                        const listener& found) {
  std::vector<subject> subjects{on_device(set, vkx::cpu()), on_device(set, vkx::vulkan())};
  subjects.insert(subjects.end(), others.begin(), others.end());
  for (const finding& each : measure(subjects, chosen.count, chosen.op)) found(each);
}

void run_suite(const options& chosen, const listener& found) {
  if (chosen.suite == "real") {
    measure_everywhere(float_kernels(), {on_model(sloppy_float_kernels())}, chosen, found);
    measure_everywhere(double_kernels(), {on_model(sloppy_double_kernels())}, chosen, found);
  } else if (chosen.suite == "short") {
    measure_everywhere(float16_kernels(), {}, chosen, found);
    measure_everywhere(bfloat16_kernels(), {}, chosen, found);
  } else if (chosen.suite == "complex") {
    for (const number_format& format : {float_format, double_format}) {
      for (const finding& each :
           measure_complex(format, {vkx::cpu(), vkx::vulkan()}, chosen.count, chosen.op))
        found(each);
    }
  } else if (chosen.suite == "sweep") {
    sweep(chosen.stride, chosen.op, found);
  } else {
    throw std::invalid_argument(usage);
  }
}

bool run(const options& chosen) {
  report findings;
  bool passes = true;
  run_suite(chosen, [&](const finding& found) {
    std::cout << found.text() << std::endl;
    passes = passes && found.passes();
    findings.push_back(found);
  });
  if (findings.empty()) throw std::invalid_argument("this suite has no op named " + chosen.op);
  if (!chosen.page.empty()) replace_section(chosen.page, chosen.suite, table_of(findings));
  return passes;
}

}  // namespace
}  // namespace accuracy

int main(int argc, char** argv) {
  try {
    return accuracy::run(accuracy::parse({argv + 1, argv + argc})) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
