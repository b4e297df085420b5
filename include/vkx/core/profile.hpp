// What `VKX_PROFILE` turns on: a summary of each kernel's time at exit, and a trace that Perfetto opens.
// The trace is in Chrome's JSON array format, which is valid wherever it stops, so it is written as it goes.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "vkx/core/error.hpp"
#include "vkx/core/forks.hpp"
#include "vkx/core/small_vector.hpp"

namespace vkx::detail {

class profile {
 public:
  /// One run of a kernel, apart from its time.
  struct run {
    std::size_t kernel;
    std::int64_t bytes;
  };

  /// Null unless the user has asked for one. It is never destroyed, as static tensors may outlive main.
  static profile* active() {
    static profile* const one = start(std::getenv("VKX_PROFILE"));
    return one;
  }

  /// In nanoseconds.
  std::int64_t now() const {
    return (std::chrono::steady_clock::now() - began_) / std::chrono::nanoseconds(1);
  }

  VKX_COLD run run_of(const std::string& device, const std::string& name, std::int64_t bytes) {
    if (process_.is_inherited()) return {};  // the lock may have been held by a thread that the child lacks
    const std::lock_guard lock(guard_);
    std::size_t place = 0;
    while (place < kernels_.size() && (kernels_[place].name != name || kernels_[place].device != device))
      ++place;
    if (place == kernels_.size()) kernels_.push_back({device, name});
    return {place, bytes};
  }

  /// `thread` is the host's thread that ran it, if any did.
  VKX_COLD void add(const run& done, std::int64_t start, std::int64_t nanoseconds, int thread = 0) {
    if (process_.is_inherited()) return;
    const std::lock_guard lock(guard_);
    totals& own = kernels_[done.kernel];
    own.runs += 1;
    own.bytes += done.bytes;
    own.nanoseconds += nanoseconds;
    if (trace_ == nullptr) return;
    std::size_t device = 0;  // its first kernel stands for it
    while (kernels_[device].device != own.device) ++device;
    if (!std::exchange(kernels_[device].has_track, true))
      trace(join({R"("ph":"M","name":"process_name","pid":)", device + 1, R"(,"args":{"name":")",
                  plain(own.device), "\"}"}));
    trace(join({R"("ph":"X","name":")", plain(own.name), R"(","pid":)", device + 1, R"(,"tid":)", thread,
                R"(,"ts":)", thousandths(start), R"(,"dur":)", thousandths(nanoseconds),
                R"(,"args":{"bytes":)", done.bytes, R"(,"GB/s":)", rate(done.bytes, nanoseconds), "}"}));
  }

 private:
  struct totals {
    std::string device;
    std::string name;
    std::int64_t runs = 0;
    std::int64_t bytes = 0;
    std::int64_t nanoseconds = 0;
    bool has_track = false;
  };

  VKX_COLD static profile* start(const char* setting) {
    const std::string_view wanted = setting != nullptr ? setting : "";
    if (wanted.empty() || wanted == "0") return nullptr;
    std::FILE* trace = nullptr;
    if (wanted != "1") {
      // Any other ending could be a slip, which would overwrite some file.
      if (!wanted.ends_with(".json"))
        fail<value_error>("VKX_PROFILE", "'", wanted, "' is neither 1 nor the name of a .json file");
      trace = std::fopen(setting, "w");
      if (trace == nullptr) fail<io_error>("VKX_PROFILE", "cannot write '", wanted, "'");
    }
    static_cast<void>(std::atexit([] { active()->finish(); }));
    return new profile(trace);
  }

  explicit profile(std::FILE* trace) : trace_(trace) {}

  /// With a point, whatever the locale.
  VKX_COLD static std::string thousandths(std::int64_t count) {
    return join({count / 1000, ".", count / 100 % 10, count / 10 % 10, count % 10});
  }

  static std::string rate(std::int64_t bytes, std::int64_t nanoseconds) {
    return thousandths(
        static_cast<std::int64_t>(1e3 * static_cast<double>(bytes) / static_cast<double>(nanoseconds + 1)));
  }

  /// Without what JSON would have to escape.
  VKX_COLD static std::string plain(std::string words) {
    for (char& letter : words) letter = letter < ' ' || letter == '"' || letter == '\\' ? ' ' : letter;
    return words;
  }

  VKX_COLD void trace(const std::string& fields) {
    static_cast<void>(std::fprintf(trace_, "%s\n{%s}", std::exchange(separator_, ","), fields.c_str()));
    static_cast<void>(std::fflush(trace_));
  }

  /// Prints the summary, longest first.
  VKX_COLD void finish() {
    if (process_.is_inherited()) return;
    const std::lock_guard lock(guard_);
    if (trace_ != nullptr) {
      static_cast<void>(std::fputs(*separator_ == '[' ? "[]\n" : "\n]\n", trace_));
      static_cast<void>(std::fclose(std::exchange(trace_, nullptr)));
    }
    constexpr auto row = "vkx: %12s %9s %12s %10s  %s\n";
    static_cast<void>(std::fprintf(stderr, row, "total ms", "runs", "mean us", "GB/s", "kernel"));
    while (true) {
      totals* longest = nullptr;
      for (totals& each : kernels_) {
        if (each.runs > 0 && (longest == nullptr || each.nanoseconds > longest->nanoseconds)) longest = &each;
      }
      if (longest == nullptr) return;
      static_cast<void>(std::fprintf(stderr, row, thousandths(longest->nanoseconds / 1000).c_str(),
                                     join({longest->runs}).c_str(),
                                     thousandths(longest->nanoseconds / longest->runs).c_str(),
                                     rate(longest->bytes, longest->nanoseconds).c_str(),
                                     join({longest->name, " on ", longest->device}).c_str()));
      longest->runs = 0;
    }
  }

  std::mutex guard_;
  small_vector<totals> kernels_;
  std::FILE* trace_;
  const char* separator_ = "[";
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  process_bound process_;
};

}  // namespace vkx::detail
