// Prints each workload's bandwidth on the best Vulkan device, beside a copy on that device and PyTorch.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <span>
#include <sstream>
#include <string_view>

#include "bench/gpu/workloads.hpp"

namespace {

using namespace bench::gpu;

constexpr auto usage = R"(usage: vkx_gpu_bench [--side N] [--rounds N] [--torch DEVICE] [workload ...]
  --side N        tensors have N x N floats: a multiple of 128, 4096 by default
  --rounds N      report the best of N rounds, 5 by default
  --torch DEVICE  where PyTorch runs: cuda by default; none leaves it out
VKX_DEVICE=vulkan:N picks the device, and PYTHON the interpreter.
)";

struct options {
  std::int64_t side = 4096;
  std::int64_t rounds = 5;
  std::string torch_device = "cuda";
  std::vector<std::string> names;

  explicit options(std::span<char*> words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      const bool has_value = i + 1 < words.size();
      if (word == "--side" && has_value) {
        side = multiple_of(128, words[++i]);
      } else if (word == "--rounds" && has_value) {
        rounds = multiple_of(1, words[++i]);
      } else if (word == "--torch" && has_value) {
        torch_device = words[++i];
      } else {
        names.emplace_back(word);
      }
    }
  }

  static std::int64_t multiple_of(int unit, std::string_view digits) {
    std::int32_t number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() || number <= 0 ||
        number % unit != 0) {
      throw std::invalid_argument("'" + std::string(digits) + "' is not a positive multiple of " +
                                  std::to_string(unit));
    }
    return number;
  }
};

/// The copy, which the others are measured against, and those named. No names means all.
std::vector<workload> chosen_workloads(const options& given) {
  std::vector<workload> all = workloads(given.side);
  if (given.names.empty()) return all;
  std::vector<workload> chosen{all[0]};
  for (const std::string& name : given.names) {
    const auto found = std::ranges::find(all, name, &workload::name);
    if (found == all.end()) throw std::invalid_argument("'" + name + "' is neither a workload nor an option");
    if (found != all.begin()) chosen.push_back(*found);
  }
  return chosen;
}

struct timing {
  std::string contender;
  double seconds;
};

double seconds_each(const runner& run, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) run();
  vkx::default_device().synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// The contenders take turns, so that a slow spell of the machine falls on all of them.
std::vector<timing> best_times(const std::vector<contender>& contenders, std::int64_t rounds) {
  constexpr double round_seconds = 0.05;  // long beside the one wait that ends it
  std::vector<timing> best;
  for (const contender& each : contenders) {
    seconds_each(each.run, 1);  // compiles the shaders
    best.push_back({each.name, seconds_each(each.run, 1)});
  }
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < best.size(); ++i) {
      const int repeats = 1 + static_cast<int>(round_seconds / best[i].seconds);
      best[i].seconds = std::min(best[i].seconds, seconds_each(contenders[i].run, repeats));
    }
  }
  return best;
}

std::string shell_word(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "' ";
}

/// Runs the script beside this program, which says for itself why it has no times.
std::multimap<std::string, timing> torch_times(const std::filesystem::path& program, const options& given,
                                               const std::vector<workload>& chosen) {
  std::multimap<std::string, timing> times;
  if (given.torch_device == "none") return times;
  const char* const python = std::getenv("PYTHON");
  std::string command = shell_word(python == nullptr ? "python3" : python) +
                        shell_word((program.parent_path() / "torch_peer.py").string()) +
                        shell_word(given.torch_device) + shell_word(std::to_string(given.side)) +
                        shell_word(std::to_string(given.rounds));
  for (const workload& each : chosen) command += shell_word(each.name);

  std::stringstream output;
  if (std::FILE* const pipe = popen(command.c_str(), "r")) {
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output.put(static_cast<char>(letter));
    pclose(pipe);
  }
  std::string name;
  for (timing read; output >> name >> read.seconds >> std::ws && std::getline(output, read.contender);) {
    times.emplace(name, read);
  }
  return times;
}

void report(const std::filesystem::path& program, const options& given) {
  const std::vector<workload> chosen = chosen_workloads(given);
  if (vkx::default_device().is_cpu()) vkx::set_default_device(vkx::vulkan());
  const auto torch = torch_times(program, given, chosen);
  std::printf("%s\n%-19s %-22s %10s %9s %8s %9s\n", vkx::default_device().name().c_str(), "workload",
              "contender", "ms", "GB/s", "of copy", "vkx time");
  double copy_rate = 0;
  for (const workload& each : chosen) {
    std::vector<timing> times = best_times(each.prepare(), given.rounds);
    for (auto [at, end] = torch.equal_range(each.name); at != end; ++at) times.push_back(at->second);
    for (const auto& [contender, seconds] : times) {
      const double rate = static_cast<double>(each.bytes) / seconds;
      if (copy_rate == 0) copy_rate = rate;
      std::printf("%-19s %-22s %10.4f %9.2f %7.0f%% %8.2fx\n", each.name.c_str(), contender.c_str(),
                  1e3 * seconds, 1e-9 * rate, 100 * rate / copy_rate, times[0].seconds / seconds);
    }
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    report(argv[0], options({argv + 1, argv + argc}));
    return 0;
  } catch (const std::invalid_argument& mistake) {
    std::fprintf(stderr, "%s\n%s", mistake.what(), usage);
    return 2;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
