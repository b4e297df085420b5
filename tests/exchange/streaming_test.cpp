// Files pass to and from a device in parts. A software driver's own memory is the host's, so a load may raise
// the process's peak by the tensor's size, but not by a second copy.
#include <sys/resource.h>

#include <vkx/npz.hpp>
#include <vkx/safetensors.hpp>

#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

namespace {

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

}  // namespace

DEVICE_TEST("the host never holds a device's whole tensor") {
  if (dev.is_cpu()) return;
  constexpr long mebibytes = 128;
  const test::scratch_file file;
  const vkx::tensor<float> saved = vkx::full<float>({mebibytes << 18}, 3, dev);
  CHECK_EQ(saved.slice(-1).item(), 3);
  std::vector<vkx::tensor<float>> kept;  // so that no load finds its memory in a pool
  const auto check = [&](const auto& save, const auto& load) {
    const long before = peak_mebibytes();
    save();
    CHECK_LT(peak_mebibytes() - before, mebibytes / 4);
    CHECK_EQ(kept.emplace_back(load()).slice(-1).item(), 3);
    CHECK_LT(peak_mebibytes() - before, mebibytes + mebibytes / 4);
  };
  const std::vector<vkx::named_tensor> named{{"w", saved}};
  check([&] { vkx::save_npy(file.path, saved); }, [&] { return vkx::load_npy<float>(file.path, dev); });
  check([&] { vkx::save_npz(file.path, named); },
        [&] { return vkx::npz_file(file.path).load<float>("w", dev); });
  check([&] { vkx::save_safetensors(file.path, named); },
        [&] { return vkx::safetensors_file(file.path).load<float>("w", dev); });
}
