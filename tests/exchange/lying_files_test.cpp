// Archives that promise far more than they hold, in a process that may map only 1 GB.
#include <vkx/safetensors.hpp>

#include "tests/support/archive_of_one.hpp"
#include "tests/support/memory_cap.hpp"

TEST_CASE("a lying archive is refused before anything large is allocated") {
  test::cap_memory();
  test::archive_of_one file(vkx::save_npz, vkx::zeros<float>({1000}, vkx::cpu()));
  file.replace("(1000,), }      ", "(1000000000,), }");
  file.claim_size(4'000'000'128);
  CHECK_REFUSES(file.load(), vkx::io_error, "'w.npy': the member is");

  const auto open = [&](const std::string& header) {
    vkx::safetensors_file(file.place.holding(vkx::detail::little_endian_text(header.size(), 8) + header));
  };
  CHECK_REFUSES(open(R"({"w":{"dtype":"F32","shape":[1000000000],"data_offsets":[0,4000000000]}})"),
                vkx::io_error, "needs 4000000000 bytes, but 0 remain");
  const std::string deep(90'000'000, '[');  // NOLINT(bugprone-string-constructor)
  CHECK_REFUSES(open(R"({"w":{"shape":)" + deep), vkx::io_error, "far too long");
  CHECK_REFUSES(open(R"({"__metadata__":{"a":)" + deep), vkx::io_error, "must map strings to strings");
}
