// Runs the benchmarks, and ends with a table of each workload's contenders and their ratios.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

#include "bench/harness.hpp"

namespace {

std::vector<void (*)()>& suites() {
  static std::vector<void (*)()> listed;
  return listed;
}

/// Keeps each contender's best time: on a busy machine, noise only ever adds.
class ratio_reporter : public benchmark::ConsoleReporter {
 public:
  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.find('/');
      const auto [best, is_new] =
          times_[name.substr(0, slash)].try_emplace(name.substr(slash + 1), run.GetAdjustedRealTime());
      best->second = std::min(best->second, run.GetAdjustedRealTime());
    }
  }

  void Finalize() override {
    std::printf("\n%-22s %-44s %12s %10s\n", "workload", "contender", "best, us", "/ vkx cpu");
    for (const auto& [workload, contenders] : times_) {
      const auto own = contenders.find("vkx cpu");
      for (const auto& [contender, time] : contenders) {
        std::printf("%-22s %-44s %12.2f", workload.c_str(), contender.c_str(), time);
        own == contenders.end() ? std::printf("\n") : std::printf(" %10.2f\n", time / own->second);
      }
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("peak memory, MiB: %ld\n", usage.ru_maxrss / 1024);
  }

 private:
  std::map<std::string, std::map<std::string, double>> times_;
};

}  // namespace

bench::suite::suite(void (*add_workloads)()) { suites().push_back(add_workloads); }

void bench::add(const std::string& workload, const std::string& contender, std::int64_t bytes,
                std::function<runner()> prepare) {
  const auto measure = [bytes, prepare = std::move(prepare)](benchmark::State& state) {
    const runner run = prepare();
    run();  // compiles the shaders, and touches the pages
    run();  // and those of a second result, which `y = e` makes while the first one lives
    for ([[maybe_unused]] const auto iteration : state) run();
    state.SetBytesProcessed(state.iterations() * bytes);
  };
  benchmark::RegisterBenchmark((workload + "/" + contender).c_str(), measure)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

void bench::add_vkx(const std::string& workload, std::int64_t bytes,
                    const std::function<runner(const vkx::device&)>& prepare) {
  for (const vkx::device& dev : vkx::devices()) {
    add(workload, "vkx " + dev.name(), bytes, [=] {
      return [dev, run = prepare(dev)] {
        run();
        dev.synchronize();
      };
    });
  }
}

vkx::tensor<float> bench::data(const vkx::shape& extents, unsigned seed, const vkx::device& dev) {
  return vkx::random::normal<float>(extents, seed, vkx::cpu()).to(dev);
}

void bench::on_threads(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& part) {
  vkx::detail::share_among_threads(size, true,
                                   [&](std::int64_t first, std::int64_t end) { part(first, end - first); });
}

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const auto add_workloads : suites()) add_workloads();
  ratio_reporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) == 0 ? 1 : 0;
}
