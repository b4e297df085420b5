// What holds for both kinds of file of named tensors.
#pragma once

#include <thread>
#include <vkx/exchange/archive.hpp>

#include "tests/support/full_disk.hpp"
#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

namespace test {

using save_function = void (*)(const std::filesystem::path&, const std::vector<vkx::named_tensor>&);

template <class File>
void check_round_trip(save_function save, const vkx::device& dev) {
  const scratch_file place;
  const auto many = vkx::arange<std::int32_t>(300'000).reshape({3, 100'000}).transpose();
  save(place.holding("old"), {{"flags", vkx::tensor<bool>{true, false, true}},
                              {"none", vkx::empty<double>({0, 3})},
                              {"../дерево/w.npy", vkx::tensor<vkx::bfloat16>{1.5, -2}},
                              {"", vkx::full<float>({}, 2) + 1},
                              {"many", many}});
  const File file(place.path);
  CHECK((file.names() == std::vector<std::string>{"flags", "none", "../дерево/w.npy", "", "many"}));
  CHECK_EQ(std::distance(std::filesystem::directory_iterator(place.folder), {}), 1);
  CHECK(vkx::all(file.template load<std::int32_t>("many") == many).item());
  CHECK_EQ(file.template load<bool>("flags").device(), dev);
  CHECK_VALUES(file.template load<bool>("flags", vkx::cpu()), true, false, true);
  CHECK_VALUES(file.template load<vkx::bfloat16>("../дерево/w.npy"), 1.5, -2);
  CHECK_EQ(file.template load<double>("").item(), 3);
  CHECK_EQ(file.template load<double>("none").shape(), vkx::shape{0, 3});
  CHECK_EQ(file.shape("many"), vkx::shape{100'000, 3});
  CHECK_EQ(file.type_name("../дерево/w.npy"), "bfloat16");
  CHECK((file.contains("many") && !file.contains("many.npy")));

  CHECK_REFUSES(file.template load<float>("few"), vkx::io_error, "no tensor is named 'few'");
  CHECK_REFUSES(file.template load<float>("many"), vkx::io_error,
                "holds int32, which does not convert to float32");
  CHECK_VALUES(file.template load<float>("many", vkx::convert)[-1], 99'999, 199'999, 299'999);

  bool is_right = false;
  std::thread other(
      [&] { is_right = file.template load<std::int32_t>("many", vkx::cpu())(7, 2) == 200'007; });
  CHECK_EQ(file.template load<std::int32_t>("many", vkx::cpu())(7, 1), 100'007);
  other.join();
  CHECK(is_right);
}

template <class File>
void check_saving(save_function save) {
  const scratch_file place;
  const auto w = vkx::random::uniform<float>({10'000}, 1, vkx::cpu());
  const std::map<std::string, vkx::tensor<float>> layers{{"a", w}, {"b", w}};
  save(place.path, {layers.begin(), layers.end()});
  CHECK_EQ(File(place.path).names().size(), 2);
  save(place.path, {layers.end(), layers.end()});
  CHECK(File(place.path).names().empty());

  namespace fs = std::filesystem;
  const auto shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(place.holding("old"), shared);
  CHECK_REFUSES(save(place.path, {{"w", w}, {"w", w}}), vkx::io_error, "two tensors are named 'w'");
  CHECK_REFUSES(save(place.path, {{"\xff", w}}), vkx::io_error, "UTF-8");
  CHECK_NE(message_on_full_disk([&] {
             save(place.path, {{"w", w}});
           }).find("File too large"),
           std::string::npos);
  CHECK_EQ(place.contents(), "old");
  CHECK_EQ(std::distance(fs::directory_iterator(place.folder), {}), 1);

  fs::create_symlink(place.path, place.folder / "link");
  save(place.folder / "link", {{"w", w}});
  CHECK(File(place.path).contains("w"));
  CHECK(fs::status(place.path).permissions() == shared);
}

/// No part of a file is a file.
template <class File>
void check_truncations(save_function save) {
  const scratch_file place;
  save(place.path, {{"w", vkx::ones<float>({2}, vkx::cpu())}});
  const std::string whole = place.contents();
  for (std::size_t kept = 0; kept < whole.size(); ++kept)
    CHECK_THROWS_AS(File(place.holding(whole.substr(0, kept))), vkx::io_error);
  CHECK_REFUSES(File(place.folder / "none"), vkx::io_error, "No such file");
}

}  // namespace test
