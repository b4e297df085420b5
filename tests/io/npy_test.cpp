#include <filesystem>
#include <fstream>

#include "tests/support/comma_locale.hpp"
#include "tests/support/full_disk.hpp"
#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::scratch_file;
using vkx::load_npy;
using vkx::save_npy;
using vkx::shape;
using vkx::tensor;

namespace {

std::string npy(const std::string& dictionary, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  return "\x93NUMPY"s + version + '\0' + length + dictionary + data;
}

std::string dictionary(const std::string& type, const std::string& extents) {
  return "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + extents + ", }";
}

template <class... T>
void check_round_trips(const fs::path& path) {
  const auto check = [&]<class Element>(const tensor<Element>& saved) {
    save_npy(path, saved.transpose());
    const auto loaded = load_npy<Element>(path);
    CHECK_EQ(loaded.shape(), shape{2, 1});
    CHECK_EQ(loaded.device(), saved.device());
    CHECK(loaded.to(vkx::cpu()).data()[0] == Element(1));
    CHECK(loaded.to(vkx::cpu()).data()[1] == Element(0));
  };
  (check(vkx::from_host({T(1), T(0)}, {1, 2})), ...);
}

}  // namespace

DEVICE_TEST("every type and rank comes back as it was saved") {
  const scratch_file file;
  check_round_trips<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                    std::int64_t, std::uint64_t, vkx::float16, vkx::bfloat16, float, double,
                    std::complex<float>, std::complex<double>>(file.path);
  save_npy(file.path, vkx::full<float>({}, 2) + 1);
  CHECK_EQ(load_npy<float>(file.path).rank(), 0);
  CHECK_EQ(load_npy<float>(file.path).item(), 3);
  save_npy(file.path, vkx::empty<float>({3, 0}));
  CHECK_EQ(load_npy<double>(file.path).shape(), shape{3, 0});
  const auto many = vkx::arange<vkx::bfloat16>(20001);
  save_npy(file.path, many);
  CHECK(load_npy<vkx::bfloat16>(file.path).to_vector() == many.to_vector());
}

DEVICE_TEST("a saved file has NumPy's bytes, in any locale") {
  const scratch_file file;
  const test::comma_locale commas;
  save_npy(file.path, vkx::full<std::uint8_t>({1000, 2}, 'x'));
  CHECK_EQ(file.contents(),
           npy(dictionary("|u1", "(1000, 2)") + std::string(55, ' ') + '\n', std::string(2000, 'x')));
  save_npy(file.path, tensor<vkx::bfloat16>{1.5});
  CHECK_EQ(file.contents(),
           npy(dictionary("<f4", "(1,)") + "# bfloat16" + std::string(50, ' ') + '\n', "\0\0\xc0\x3f"s));
}

DEVICE_TEST("any byte order, memory order, version and spelling loads") {
  const scratch_file file;
  for (const char version : {'\1', '\2', '\3'}) {
    CHECK_VALUES(
        load_npy<std::int16_t>(file.holding(npy(dictionary(">i2", "(2,)"), "\1\2\xff\xfe", version))), 258,
        -2);
  }
  CHECK_VALUES(
      load_npy<std::complex<double>>(file.holding(npy(dictionary(">c8", "()"), "\x3f\x80\0\0\xc0\0\0\0"s))),
      {1, -2});
  const auto columns = load_npy<std::uint8_t>(
      file.holding(npy("{\"shape\":(2L,3L),\n \"fortran_order\" : True,\"descr\":\"u1\"}", "\1\2\3\4\5\6")));
  CHECK_EQ(columns.strides(), shape{3, 1});
  CHECK_VALUES(columns, 1, 3, 5, 2, 4, 6);
  CHECK_VALUES(load_npy<bool>(file.holding(npy(dictionary("|b1", "(3,)"), "\0\1\x80"s))), false, true, true);
  const std::string one = npy(dictionary("|u1", "(1,)"), "\7");
  CHECK_VALUES(load_npy<int>(file.holding(one + one)), 7);
}

DEVICE_TEST("a conversion that can lose something must be asked for") {
  const scratch_file file;
  save_npy(file.path, tensor<double>{-1.5, 300, test::nan, 1 + 0x1p-11 + 0x1p-40});
  CHECK_REFUSES(load_npy<float>(file.path), vkx::io_error,
                "holds float64, which does not convert to float32");
  CHECK_REFUSES(load_npy<float>(file.path), vkx::io_error, "load_npy<T>(path, dev, vkx::convert)");
  CHECK_VALUES(load_npy<std::uint8_t>(file.path, dev, vkx::convert), 0, 255, 0, 1);
  CHECK_VALUES(load_npy<vkx::float16>(file.path, vkx::convert), -1.5, 300, test::nan, 1 + 0x1p-10);
  save_npy(file.path, tensor<std::int16_t>{-1, 300});
  CHECK_VALUES(load_npy<float>(file.path), -1, 300);
  CHECK_VALUES(load_npy<std::uint8_t>(file.path, vkx::convert), 255, 44);

  using enum vkx::detail::dtype;
  using vkx::detail::is_lossless;
  static_assert(is_lossless(boolean, int8) && is_lossless(uint8, int16) && is_lossless(uint8, bfloat16) &&
                is_lossless(int32, float64) && is_lossless(bfloat16, complex64));
  static_assert(!is_lossless(int8, uint64) && !is_lossless(uint8, int8) && !is_lossless(int64, float64) &&
                !is_lossless(bfloat16, float16) && !is_lossless(float16, bfloat16) &&
                !is_lossless(float16, int64) && !is_lossless(complex64, float64) &&
                !is_lossless(uint8, boolean));
}

TEST_CASE("a bad file is refused with its path and the cause") {
  const scratch_file file;
  const auto load = [&](const std::string& bytes) {
    return load_npy<float>(file.holding(bytes), vkx::cpu());
  };
  const std::string good = npy(dictionary("<f4", "(1,)"), "abcd");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"PK\3\4 an archive", "this is a ZIP archive"},
      {"1, 2, 3, 4, 5", "not a .npy file"},
      {npy(dictionary("<f4", "()"), "abcd", 4), "version 4.0"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "4294967295 bytes"},
      {npy(dictionary("<f4", "(1000000000000,)"), "abcd"), "needs 4000000000000 bytes, but 4 remain"},
      {npy(dictionary("<f4", "(4294967296, 4294967296)"), ""), "overflows"},
      {npy(dictionary("<f4", "(99999999999999999999,)"), ""), "expected a 64-bit integer"},
      {npy(dictionary("<f4", "(-1,)"), ""), "negative extent"},
      {npy(dictionary("<f4", "(1 1)"), "abcd"), "expected ',' or ')'"},
      {npy(dictionary("<f4", "(1,1,1,1,1,1,1,1,1)"), "abcd"), "at most 8 axes"},
      {npy(dictionary("|O", "()"), ""), "'|O' is not supported"},
      {npy(dictionary("", "()"), ""), "'' is not supported"},
      {npy(dictionary("<f4", "()") + "# bfloat16", "abcd"), "says bfloat16"},
      {npy(dictionary("<f4", "()") + "x", "abcd"), "expected its end"},
      {npy("{'descr': [('a', '<f4')]}", ""), "structured"},
      {npy("{'descr': '<f4', 'shape': ()}", "abcd"), "lacks 'fortran_order'"},
      {npy("{'fortran_order': 0}", ""), "True or False"},
      {npy("{'size': 1}", ""), "unknown key 'size'"},
      {npy("{'descr", ""), "quoted string"},
      {good + "efgh", "4 bytes follow"},
  };
  for (const auto& each : cases) CHECK_REFUSES(load(each.first), vkx::io_error, each.second);
  for (std::size_t length = 0; length < good.size(); ++length) {
    CHECK_REFUSES(load(good.substr(0, length)), vkx::io_error, "-é-данные-数据-");
  }
  CHECK_REFUSES(load_npy<float>(file.folder / "none.npy", vkx::cpu()), vkx::io_error, "No such file");
  CHECK_REFUSES(load_npy<float>(file.folder, vkx::cpu()), vkx::io_error, "directory");
}

// Windows has no limit on a file's size, and links need a privilege there.
#ifndef _WIN32
TEST_CASE("a failed save leaves the old file whole, and nothing beside it") {
  const scratch_file file;
  const auto large = vkx::zeros<float>({100000}, vkx::cpu());
  file.holding("old");
  const std::string message = test::message_on_full_disk([&] { save_npy(file.path, large); });
  CHECK_EQ(message, "save_npy: '" + file.path.string() + "': File too large");
  CHECK_EQ(file.contents(), "old");
  CHECK_EQ(std::distance(fs::directory_iterator(file.folder), {}), 1);
  CHECK_REFUSES(save_npy(file.folder / "none" / "x.npy", large), vkx::io_error, "No such file");
  CHECK_REFUSES(save_npy(file.folder, large), vkx::io_error, "directory");
}

TEST_CASE("saving follows a link and keeps the permissions") {
  const scratch_file file;
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file.holding("old"), owner_only);
  fs::create_symlink(file.path, file.folder / "link");
  save_npy(file.folder / "link", vkx::ones<float>({1}, vkx::cpu()));
  CHECK(fs::is_symlink(file.folder / "link"));
  CHECK(fs::status(file.path).permissions() == owner_only);
  CHECK_VALUES(load_npy<float>(file.path, vkx::cpu()), 1);
}
#endif

DEVICE_TEST("a save replaces the old file, and a tensor of many parts comes back whole") {
  const scratch_file file;
  const tensor<std::int32_t> counted = vkx::arange<std::int32_t>(600'001).slice(vkx::range(1, 600'001));
  save_npy(file.holding("old"), counted);
  CHECK(vkx::all(load_npy<std::int32_t>(file.path) == counted).item());
  CHECK(vkx::all(load_npy<float>(file.path, vkx::convert) == vkx::cast<float>(counted)).item());
  CHECK_EQ(std::distance(fs::directory_iterator(file.folder), {}), 1);
}
