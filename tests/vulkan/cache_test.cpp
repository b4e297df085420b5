// The shader cache on disk, and the log, as separate processes meet them.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/support/hook.hpp"
#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"
#include "vkx/vulkan/disk_cache.hpp"

namespace fs = std::filesystem;
using vkx::detail::vulkan::disk_cache;

namespace {

int pipelines_restored = 0;

test::entry_point watch_pipeline_caches(std::string_view name, test::entry_point next) {
  HOOK(vkCreatePipelineCache, [](auto call, auto device, const auto* info, auto... rest) {
    pipelines_restored += info->initialDataSize > 0 ? 1 : 0;
    return call(device, info, rest...);
  });
  HOOK(vkGetPhysicalDeviceProperties2, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    if (std::getenv("WORKER_HAS_NEW_DRIVER") != nullptr) ++shown->properties.driverVersion;
  });
  HOOK(vkGetPhysicalDeviceFeatures2, [](auto /*call*/, auto /*physical*/, auto* /*left_as_none*/) {});
  return next;
}

/// This program again, running only the case "worker".
class worker {
 public:
  explicit worker(const std::string& environment)
      : pipe_(popen((environment + " '" + fs::read_symlink("/proc/self/exe").string() +
                     "' --no-skip --test-case=worker 2>&1")
                        .c_str(),
                    "r")) {}

  std::string output() const {
    std::string printed;
    for (int next = std::fgetc(pipe_); next != EOF; next = std::fgetc(pipe_))
      printed += static_cast<char>(next);
    REQUIRE_MESSAGE(pclose(pipe_) == 0, printed);
    return printed;
  }

  std::string counts() const {
    const std::string printed = output();
    const std::size_t start = printed.find("counts: ") + 8;
    return printed.substr(start, printed.find('\n', start) - start);
  }

 private:
  std::FILE* pipe_;
};

struct cache_folder : test::scratch_file {
  const fs::path shaders = path / "shaders";
  const std::string setting = "WORKER_CACHE_DIR='" + path.string() + "' ";

  std::vector<fs::path> entries() const { return {fs::directory_iterator(shaders), {}}; }
};

bool is_private(const fs::path& path) {
  return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none;
}

constexpr std::string_view cold = "1 compiled, 0 restored";
constexpr std::string_view warm = "0 compiled, 2 restored";  // the probe's pipeline is the other

}  // namespace

TEST_CASE("worker" * doctest::skip()) {
  const char* const folder = std::getenv("WORKER_CACHE_DIR");
  folder == nullptr ? unsetenv("VKX_CACHE_DIR") : setenv("VKX_CACHE_DIR", folder, 1);
  setenv("VKX_DEVICE", "vulkan", 1);
  test::add_hooks(watch_pipeline_caches);
  CHECK_VALUES(vkx::from_host({1.0F, 2.0F}) * 3 + 1, 4, 7);
  CHECK_VALUES(vkx::from_host({1.0, 2.0}) * 3, 3, 6);
  std::cout << "counts: " << vkx::vulkan().stats().kernels_compiled << " compiled, " << pipelines_restored
            << " restored\n";
}

TEST_CASE_FIXTURE(cache_folder, "a second process compiles nothing, and a new driver gets no old pipeline") {
  CHECK_EQ(worker("umask 0; " + setting).counts(), cold);
  CHECK_EQ(worker(setting).counts(), warm);
  CHECK(is_private(shaders));
  CHECK_EQ(std::ranges::count_if(entries(), is_private), 4);
  CHECK_EQ(worker(setting + "WORKER_HAS_NEW_DRIVER=1").counts(), "0 compiled, 0 restored");

  for (const fs::path& entry : entries()) fs::resize_file(entry, fs::file_size(entry) - 4);
  CHECK_EQ(worker(setting).counts(), cold);
  CHECK_EQ(worker(setting).counts(), warm);
}

TEST_CASE_FIXTURE(cache_folder, "eight processes start on one cache") {
  std::vector<worker> workers;
  workers.reserve(8);
  for (int i = 0; i < 8; ++i) workers.emplace_back(setting);
  for (const worker& each : workers) each.output();
  CHECK_EQ(entries().size(), 4);
  CHECK_EQ(worker(setting).counts(), warm);
}

TEST_CASE_FIXTURE(cache_folder, "the cache is under the user's cache folder, unless it is turned off") {
  const std::string home = "HOME='" + folder.string() + "' XDG_CACHE_HOME= ";
  CHECK_EQ(worker(home + "WORKER_CACHE_DIR=").counts(), cold);
  CHECK_FALSE(fs::exists(folder / ".cache/vkx"));
  const std::string first = worker(home + "VKX_LOG=1").output();
  const std::string second =
      worker("VKX_LOG=1 XDG_CACHE_HOME='" + (folder / ".cache").string() + "'").output();
  for (const char* const line :
       {"vkx: the default device is '", "': VKX_DEVICE is vulkan\n", "vkx: compiled 'vkx kernel ",
        "vkx: a kernel of shape (2,) falls back to the CPU: '", "' lacks shaderFloat64"}) {
    CHECK_MESSAGE(first.find(line) != std::string::npos, first);
  }
  CHECK_MESSAGE(second.find("vkx: found 'vkx kernel ") != std::string::npos, second);
}

TEST_CASE_FIXTURE(cache_folder, "a folder that cannot be made costs only time, and says nothing") {
  holding("a file in the folder's place");
  CHECK_EQ(worker(setting + "VKX_LOG=").output().find("vkx: "), std::string::npos);
}

TEST_CASE_FIXTURE(cache_folder, "no cut or altered entry is returned, nor another key's") {
  disk_cache cache(shaders);
  cache.store("key", "value");
  const fs::path entry = entries().at(0);
  const std::string whole = (std::ostringstream() << std::ifstream(entry).rdbuf()).str();
  const auto finds_in = [&](const std::string& bytes) {
    std::ofstream(entry) << bytes;
    return cache.find("key").has_value();
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CHECK_FALSE(finds_in(whole.substr(0, at)));
    CHECK_FALSE(finds_in(std::string(whole).replace(at, 1, 1, static_cast<char>(whole[at] ^ 1))));
  }
  CHECK_FALSE(finds_in(whole + '\0'));
  CHECK(finds_in(whole));
  CHECK(cache.find("key") == "value");

  cache.store("another version's key", "another value");
  for (const fs::path& each : entries()) std::ofstream(each) << whole;
  CHECK_FALSE(cache.find("another version's key"));
}

TEST_CASE_FIXTURE(cache_folder, "the size is bounded; what is in use stays, and so do other files") {
  constexpr std::uint64_t bound = 256 << 10;
  disk_cache cache(shaders, bound);
  cache.store("in use", "value");
  std::ofstream(shaders / "notes.txt") << "not vkx's";
  std::uint64_t most = 0;
  for (int i = 0; i < 200; ++i) {
    cache.store(std::to_string(i), std::string(8000, 'x'));
    REQUIRE(cache.find("in use"));
    std::uint64_t total = 0;
    for (const fs::path& entry : entries()) total += fs::file_size(entry);
    most = std::max(most, total);
  }
  CHECK_LE(most, bound);
  CHECK_GT(most, bound / 2);
  CHECK(cache.find("199"));
  CHECK_FALSE(cache.find("0"));
  CHECK(fs::exists(shaders / "notes.txt"));
}

TEST_CASE_FIXTURE(cache_folder, "a folder that others can write to is not used") {
  disk_cache cache(shaders);
  cache.store("key", "value");
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(shaders, fs::perms::owner_all | others);
    cache.store("second", "value");
    CHECK_FALSE(cache.find("key"));
    CHECK_EQ(entries().size(), 1);
  }
}

TEST_CASE_FIXTURE(cache_folder, "a full or read-only folder still serves what it holds") {
  constexpr uid_t nobody = 65534;  // root could write anywhere
  const uid_t user = geteuid();
  fs::permissions(folder, fs::perms::all);
  if (user == 0) REQUIRE_EQ(seteuid(nobody), 0);
  disk_cache cache(shaders);
  cache.store("key", "value");

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  cache.store("key", std::string(1000, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);

  fs::permissions(shaders, fs::perms::owner_read | fs::perms::owner_exec);
  cache.store("second", "value");
  CHECK(cache.find("key") == "value");
  CHECK_EQ(entries().size(), 1);
  fs::permissions(shaders, fs::perms::owner_all);
  REQUIRE_EQ(seteuid(user), 0);
  CHECK_EQ(cache.find("key").has_value(), user != 0);  // to root, it is another user's folder
}
