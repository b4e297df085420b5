#include <vkx/safetensors.hpp>

#include "tests/support/archives.hpp"

using namespace std::string_literals;
using vkx::safetensors_file;

namespace {

void save(const std::filesystem::path& path, const std::vector<vkx::named_tensor>& tensors) {
  vkx::save_safetensors(path, tensors);
}

std::string file_of(const std::string& header, const std::string& data) {
  return vkx::detail::little_endian_text(header.size(), 8) + header + data;
}

std::string entry(const std::string& name, const std::string& type, const std::string& extents,
                  const std::string& offsets) {
  return '"' + name + R"(":{"data_offsets":[)" + offsets + R"(],"dtype":")" + type + R"(","shape":[)" +
         extents + "]}";
}

}  // namespace

DEVICE_TEST("tensors of several types come back") { test::check_round_trip<safetensors_file>(save, dev); }

CPU_TEST("a save is all or nothing") {
  test::check_saving<safetensors_file>(save);
  const test::scratch_file place;
  CHECK_REFUSES(save(place.path, {{"z", vkx::ones<std::complex<double>>({1}, vkx::cpu())}}), vkx::io_error,
                "'z': the format has no complex128");
  CHECK_REFUSES(save(place.path, {{"__metadata__", vkx::ones<float>({1}, vkx::cpu())}}), vkx::io_error,
                "reserves");
}

CPU_TEST("the header is padded, and wide elements come first") {
  const test::scratch_file place;
  const std::map<std::string, std::string> notes{{"by", "\"é\"\n"}};
  vkx::save_safetensors(
      place.path, {{"a", vkx::ones<std::uint8_t>({1}, vkx::cpu())}, {"b", vkx::ones<float>({}, vkx::cpu())}},
      notes);
  CHECK_EQ(place.contents(), file_of(R"({"__metadata__":{"by":"\"é\"\n"},)" + entry("a", "U8", "1", "4,5") +
                                         ',' + entry("b", "F32", "", "0,4") + "}      ",
                                     "\0\0\x80\x3f\1"s));
  CHECK(safetensors_file(place.path).metadata() == notes);
}

DEVICE_TEST("unaligned and empty tensors load, beside those that vkx cannot hold") {
  const test::scratch_file place;
  const std::string header = R"({"__metadata__":null,)" + entry("x", "F32", "1", "3,7") + ',' +
                             entry("none", "F64", "0", "3,3") + ',' + entry("bytes", "BOOL", "3", "0,3") +
                             ',' + entry("tiny", "F8_E4M3", "1", "7,8") + ',' +
                             entry("deep", "U8", "1,1,1,1,1,1,1,1,1", "8,9") + '}';
  const safetensors_file file(
      place.holding(file_of(header + std::string(1 - header.size() % 2, '\n'), "\0\1\7\0\0\xc0\x3f??"s)));
  CHECK_VALUES(file.load<float>("x"), 1.5);
  CHECK_VALUES(vkx::cast<int>(file.load<bool>("bytes")), 0, 1, 1);
  CHECK_EQ(file.load<double>("none").shape(), vkx::shape{0});
  CHECK_REFUSES(file.load<float>("tiny"), vkx::io_error,
                "'tiny': the element type 'F8_E4M3' is not supported");
  CHECK_REFUSES(file.load<float>("deep"), vkx::io_error, "at most 8 axes");
}

CPU_TEST("a damaged file is refused when it is opened") {
  test::check_truncations<safetensors_file>(save);
  const test::scratch_file place;
  const std::string two = entry("w", "F32", "2", "0,8");
  const std::vector<std::pair<std::string, std::string>> cases{
      {entry("w", "F32", "4", "0,8"), "'w': F32 of shape (4,) needs 16 bytes, but its offsets span 8"},
      {entry("w", "F32", "1", "0,4"), "4 bytes follow"},
      {entry("w", "F32", "1", "4,8"), "begins at byte 4"},
      {two + ',' + entry("v", "F32", "1", "4,8"),
       "'v': it begins at byte 4, but the tensors before it end at 8"},
      {two + ',' + entry("w", "F32", "0", "8,8"), "two tensors are named 'w'"},
      {entry("w", "F32", "4294967296,4294967296", "0,8"), "overflows"},
      {entry("w", "F32", "-2", "0,8"), "'shape' must be a list"},
      {entry("w", "F32", "2.0", "0,8"), "'shape' must be a list"},
      {entry("w", "F32", "2", "0,18446744073709551615"), "'data_offsets' must be a list"},
      {entry("w", "F32", "2", "8,0"), "a beginning and an end"},
      {R"("w":{"dtype":4})", "'dtype' must be a string"},
      {R"("w":[])", "no JSON object"},
      {R"("__metadata__":{"step":3},)" + two, "strings to strings"},
      {two + ',', "not valid JSON"},
      {entry("\xff", "F32", "2", "0,8"), "not valid JSON"},
  };
  for (const auto& each : cases)
    CHECK_REFUSES(safetensors_file(place.holding(file_of('{' + each.first + '}', "12345678"))), vkx::io_error,
                  each.second);
  CHECK_REFUSES(safetensors_file(place.holding("version https")), vkx::io_error, "git lfs pull");
  CHECK_REFUSES(safetensors_file(place.holding("PK\3\4 a pickle")), vkx::io_error, "not a safetensors file");
}
