// A complex op over stored values, and the Matrix Market reader.
#include <unistd.h>

#include <filesystem>
#include <memory>

#include "bench/harness.hpp"

namespace {

using complex = std::complex<float>;

/// Entries in a random order, so that the reader has to sort them too.
std::shared_ptr<const std::filesystem::path> write_entries(std::int64_t entries) {
  const auto path =
      std::filesystem::temp_directory_path() / ("vkx-bench-" + std::to_string(getpid()) + ".mtx");
  const auto places =
      vkx::cast<int>(1e6 * vkx::random::uniform<double>({entries, 2}, 1, vkx::cpu()) + 1).to_vector();
  const auto values = bench::data({entries}, 2).to_vector();
  vkx::detail::output_file file("bench", path);
  file.write("%%MatrixMarket matrix coordinate real general\n1000000 1000000 " + std::to_string(entries));
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::string line = vkx::detail::join({"\n", places[2 * i], " ", places[2 * i + 1]});
    vkx::detail::append_number(line, values[i]);
    file.write(line);
  }
  file.commit();
  return {new auto(path), [](const auto* own) {
            std::filesystem::remove(*own);
            delete own;
          }};
}

void add_workloads() {
  const std::int64_t stored = bench::large / 4;
  bench::add_vkx("csr_tan_complex", 16 * stored, [=](const vkx::device& dev) {
    const auto columns = vkx::arange<std::int64_t>(0, bench::side, 64, dev).broadcast_to({stored / 64, 64});
    const vkx::csr<complex> s(vkx::arange<std::int64_t>(0, stored + 1, 64, dev), columns.reshape({-1}),
                              vkx::make_complex(bench::data({stored}, 1, dev), bench::data({stored}, 2, dev)),
                              {stored / 64, bench::side});
    return [s] { vkx::eval(vkx::tan(s)); };
  });
  const std::int64_t entries = 10'000'000 * bench::scale;
  constexpr std::int64_t least_line_bytes = 32;  // on average they have 33
  bench::add("read_matrix_market", "vkx cpu", least_line_bytes * entries, [=] {
    return [path = write_entries(entries)] { vkx::load_matrix_market<double>(*path, vkx::cpu()); };
  });
}

const bench::suite listed(add_workloads);

}  // namespace
