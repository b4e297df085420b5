// Compiles the catalogue with the first Vulkan device's compiler, prints what that reports, and judges it.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <optional>
#include <regex>
#include <string_view>
#include <vkx/vkx.hpp>

#include "tools/kernels/catalogue.hpp"
#include "tools/kernels/compile_only.hpp"

namespace kernels {
namespace {

constexpr auto usage = R"(usage: vkx_kernels [--ceilings | --goals | --assembly KERNEL]
  --ceilings         also fail above the instructions that any AMD GPU is allowed
  --goals            or above those that Mesa 25 is allowed on RDNA 2
  --assembly KERNEL  print that kernel's assembly instead of the table
)";

using figure = std::optional<std::uint64_t>;

/// The sum of those statistics that the driver has.
figure statistic(const compiled_pipeline& pipeline, std::initializer_list<const char*> names) {
  figure sum;
  for (const char* name : names) {
    if (const auto found = pipeline.statistics.find(name); found != pipeline.statistics.end())
      sum = sum.value_or(0) + found->second;
  }
  return sum;
}

/// The worst of a kernel's shaders. The names are RADV's, then NVK's.
struct summary {
  figure instructions, registers, spills, scratch, occupancy;

  explicit summary(const std::vector<compiled_pipeline>& pipelines) {
    for (const compiled_pipeline& each : pipelines) {
      instructions = std::max(instructions, statistic(each, {"Instructions", "Instruction count"}));
      registers = std::max(registers, statistic(each, {"VGPRs", "Number of GPRs"}));
      spills = std::max(spills, statistic(each, {"Spilled VGPRs", "Spilled SGPRs", "Spills to memory"}));
      scratch = std::max(scratch, statistic(each, {"Scratch size", "SLM Size"}));
      const figure waves = statistic(each, {"Subgroups per SIMD", "Max warps/SM"});
      occupancy = occupancy ? std::min(occupancy, waves) : waves;
    }
  }
};

std::string shown(figure value) { return value ? std::to_string(*value) : "-"; }

/// Empty if there is nothing wrong.
std::string fault_in_order(const std::string& assembly) {
  static const std::regex load(R"((buffer|global)_load|ld\.global\.a64(?!\.constant))");
  static const std::regex store(R"((buffer|global)_store|st\.global)");
  std::smatch first_store;
  if (!std::regex_search(assembly, first_store, store) || !std::regex_search(assembly, load))
    return "  NO LOAD OR STORE IN THE ASSEMBLY";
  return std::regex_search(first_store[0].second, assembly.end(), load) ? "  LOADS AFTER A STORE" : "";
}

std::string faults_of(const entry& kernel, const std::vector<compiled_pipeline>& pipelines, figure ceiling) {
  const summary worst(pipelines);
  std::string faults;
  if (!worst.instructions || !worst.scratch) faults += "  NO STATISTICS";
  if (worst.spills > 0U) faults += "  SPILLS";
  if (worst.scratch > 0U) faults += "  USES SCRATCH MEMORY";
  if (ceiling && worst.instructions > ceiling) faults += "  ABOVE " + shown(ceiling);
  for (const compiled_pipeline& each : pipelines) {
    if (kernel.is_in_place) faults += fault_in_order(each.assembly);
  }
  return faults;
}

bool print_table(std::string_view limit) {
  constexpr auto row = "%-24s %7s %12s %9s %6s %7s %9s%s\n";
  std::printf("%s\n", vkx::default_device().name().c_str());
  std::printf(row, "kernel", "shaders", "instructions", "registers", "spills", "scratch", "occupancy", "");
  bool is_sound = true;
  for (const entry& kernel : catalogue()) {
    kernel.run();
    const std::vector<compiled_pipeline> pipelines = take_pipelines();
    const summary worst(pipelines);
    const std::string faults = faults_of(kernel, pipelines,
                                         limit.empty()        ? figure()
                                         : limit == "--goals" ? kernel.goal
                                                              : kernel.ceiling);
    std::printf(row, kernel.name, shown(pipelines.size()).c_str(), shown(worst.instructions).c_str(),
                shown(worst.registers).c_str(), shown(worst.spills).c_str(), shown(worst.scratch).c_str(),
                shown(worst.occupancy).c_str(), faults.c_str());
    is_sound = is_sound && faults.empty();
  }
  return is_sound;
}

void print_assembly(std::string_view name) {
  const auto kernel = std::ranges::find(catalogue(), name, &entry::name);
  if (kernel == catalogue().end())
    throw std::invalid_argument("no kernel is named '" + std::string(name) + "'");
  kernel->run();
  for (const compiled_pipeline& each : take_pipelines()) {
    for (const auto& [statistic, value] : each.statistics)
      std::printf("; %s: %s\n", statistic.c_str(), shown(value).c_str());
    std::puts(each.assembly.c_str());
  }
}

}  // namespace
}  // namespace kernels

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  const bool shows_assembly = argc == 3 && option == "--assembly";
  if (argc > 1 && !shows_assembly && (argc > 2 || (option != "--ceilings" && option != "--goals"))) {
    std::fputs(kernels::usage, stderr);
    return 2;
  }
  kernels::compile_only();
  vkx::set_default_device(vkx::vulkan());
  if (!shows_assembly) return kernels::print_table(option) ? 0 : 1;
  kernels::print_assembly(argv[2]);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
