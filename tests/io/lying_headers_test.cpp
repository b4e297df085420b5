// Headers that promise far more than their files hold, in a process that may map only 1 GB.
#include "tests/support/memory_cap.hpp"
#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

TEST_CASE("a lying header is refused before anything large is allocated") {
  test::cap_memory();
  const test::scratch_file file;
  const auto load_npy = [&](const std::string& bytes) {
    vkx::load_npy<double>(file.holding("\x93NUMPY" + bytes), vkx::cpu());
  };
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (30000, 30000)}\n";
  const std::string whole = std::string{1, 0, static_cast<char>(header.size()), 0} + header;
  CHECK_REFUSES(load_npy(whole + "data"), vkx::io_error, "needs 3600000000 bytes, but 4 remain");
  CHECK_REFUSES(load_npy(std::string{2, 0} + "\xff\xff\xff\xff" + header), vkx::io_error,
                "4294967295 bytes long");
  for (std::size_t kept = 0; kept < whole.size(); ++kept)
    CHECK_REFUSES(load_npy(whole.substr(0, kept)), vkx::io_error, "truncated");

  for (const char* rest :
       {"coordinate real general\n9 9 900000000\n1 1 1\n", "array real symmetric\n30000 30000\n1\n"}) {
    CHECK_REFUSES(vkx::load_matrix_market<double>(file.holding(std::string("%%MatrixMarket matrix ") + rest),
                                                  vkx::cpu()),
                  vkx::io_error, "line 2: the header promises");
  }
}
