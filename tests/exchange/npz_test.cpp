#include "tests/support/archive_of_one.hpp"

using test::archive_of_one;
using vkx::npz_file;

DEVICE_TEST("tensors of several types come back, stored or compressed") {
  test::check_round_trip<npz_file>(vkx::save_npz, dev);
  test::check_round_trip<npz_file>(vkx::save_npz_compressed, dev);
}

CPU_TEST("a save is all or nothing") {
  test::check_saving<npz_file>(vkx::save_npz);
  const auto w = vkx::ones<float>({1}, vkx::cpu());
  const test::scratch_file place;
  CHECK_REFUSES(vkx::save_npz(place.path, {{std::string("a\0b", 3), w}}), vkx::io_error, "no NUL");
  CHECK_REFUSES(vkx::save_npz(place.path, {{std::string(70'000, 'x'), w}}), vkx::io_error,
                "at most 65531 bytes");
}

CPU_TEST("a truncated archive, or another kind of file, is refused") {
  test::check_truncations<npz_file>(vkx::save_npz);
  const test::scratch_file place;
  vkx::save_npy(place.path, vkx::ones<float>({1}, vkx::cpu()));
  CHECK_REFUSES(npz_file(place.path), vkx::io_error, "read it with load_npy");
  archive_of_one other(vkx::save_npz, vkx::ones<float>({1}, vkx::cpu()));
  other.replace("w.npy", "w.pkl");
  CHECK_REFUSES(other.load(), vkx::io_error, "holds no .npy file");
}

CPU_TEST("a changed bit is found") {
  archive_of_one file(vkx::save_npz, vkx::ones<float>({4}, vkx::cpu()));
  file.replace("\x80\x3f", "\x81\x3f");
  CHECK_REFUSES(file.load(), vkx::io_error, "'w.npy': the member is damaged: CRC error");
}

CPU_TEST("a member that disagrees with its header is refused") {
  const auto values = vkx::zeros<float>({1000}, vkx::cpu());
  archive_of_one longer(vkx::save_npz, values);
  longer.replace("(1000,)", "(10,)  ");
  CHECK_REFUSES(longer.load(), vkx::io_error, "3960 bytes follow");

  archive_of_one inflating(vkx::save_npz_compressed, values);
  inflating.claim_size(200);
  CHECK_REFUSES(inflating.load(), vkx::io_error, "needs 4000 bytes, but 72 remain");
}
