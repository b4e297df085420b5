// convert FROM TO [compressed]: copies every tensor of a .npz or .safetensors file to another, for
// with_python.py. A fault in reading could undo one in writing, so small tensors also get a twin with their
// real parts as doubles.
#include <iostream>
#include <vkx/npz.hpp>
#include <vkx/safetensors.hpp>

namespace {

template <class... T>
std::vector<vkx::named_tensor> all_of(const auto& file, vkx::detail::type_list<T...> /*types*/) {
  std::vector<vkx::named_tensor> all;
  for (const std::string& name : file.names()) {
    const auto add_if_stored = [&]<class Element>(std::type_identity<Element>) {
      if constexpr (vkx::element<Element>) {
        if (file.type_name(name) == facts(vkx::detail::dtype_of<Element>).name)
          all.emplace_back(name, file.template load<Element>(name));
      }
    };
    (add_if_stored(std::type_identity<T>{}), ...);
    if (elements_of(all.back()).size < 1 << 20 && !file.contains(name + ".real"))
      all.emplace_back(name + ".real", file.template load<double>(name, vkx::convert));
  }
  return all;
}

}  // namespace

int main(int count, char** words) try {
  const std::filesystem::path from = words[1];
  const std::filesystem::path to = words[2];
  const vkx::detail::dtype_list types;
  if (from.extension() == ".npz" && to.extension() != ".npz") {
    vkx::save_safetensors(to, all_of(vkx::npz_file(from), types));
  } else if (to.extension() != ".npz") {
    const vkx::safetensors_file file(from);
    vkx::save_safetensors(to, all_of(file, types), file.metadata());
  } else {
    (count > 3 ? vkx::save_npz_compressed : vkx::save_npz)(
        to, from.extension() == ".npz" ? all_of(vkx::npz_file(from), types)
                                       : all_of(vkx::safetensors_file(from), types));
  }
  return 0;
} catch (const vkx::io_error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
