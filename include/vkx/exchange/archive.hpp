// What the files of named tensors share: the list of what a file holds, and the list of what is to be saved.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vkx/io/npy.hpp"
#include "vkx/io/stored_array.hpp"

namespace vkx {

/// One entry of `save_npz` or `save_safetensors`, of any element type. An expression is evaluated here.
class named_tensor {
 public:
  template <expression E>
  named_tensor(std::string name, const E& values)
      : name_(std::move(name)), elements_(elements_of(tensor<value_type_t<E>>(values))) {}

  /// So that a list can be made from a `std::map`'s iterators.
  template <std::convertible_to<std::string> Name, expression E>
  named_tensor(const std::pair<Name, E>& entry) : named_tensor(entry.first, entry.second) {}

  const std::string& name() const { return name_; }
  friend const detail::view& elements_of(const named_tensor& entry) { return entry.elements_; }

 private:
  std::string name_;
  detail::view elements_;
};

namespace detail {

inline void require_distinct_names(const named_file& file, const std::vector<named_tensor>& tensors) {
  std::set<std::string_view> seen;
  for (const named_tensor& each : tensors) {
    if (!seen.insert(each.name()).second) file.refuse("two tensors are named '", each.name(), "'");
  }
}

/// An open file of named tensors. Any thread may use it. A `Format` is made from a path, and has:
/// `file()`, which words errors; `names()`; and `describe` and `read`, which take a place among those names.
template <class Format>
class archive {
 public:
  explicit archive(const std::filesystem::path& path) : open_(std::make_shared<state>(path)) {}

  /// In the file's order.
  std::vector<std::string> names() const { return format().names(); }
  bool contains(std::string_view name) const { return open_->indices.contains(name); }

  vkx::shape shape(std::string_view name) const {
    const std::lock_guard lock(open_->guard);
    return open_->format.describe(index_of(name)).extents;
  }

  /// As NumPy spells it: "float32".
  std::string type_name(std::string_view name) const {
    const std::lock_guard lock(open_->guard);
    return std::string(facts(open_->format.describe(index_of(name)).type).name);
  }

  /// Reads a tensor whose element type converts to `T` without loss.
  template <element T>
  tensor<T> load(std::string_view name, const device& target = default_device()) const {
    return load_as<T>(name, target, false);
  }

  /// Reads one of any element type, and converts as `cast<T>` would.
  template <element T>
  tensor<T> load(std::string_view name, const device& target, convert_t /*tag*/) const {
    return load_as<T>(name, target, true);
  }

  template <element T>
  tensor<T> load(std::string_view name, convert_t tag) const {
    return load<T>(name, default_device(), tag);
  }

 protected:
  const Format& format() const { return open_->format; }

 private:
  struct state {
    explicit state(const std::filesystem::path& path) : format(path) {
      for (const std::string& name : format.names()) {
        if (!indices.emplace(name, indices.size()).second)
          format.file().refuse("two tensors are named '", name, "'");
      }
    }

    Format format;
    std::map<std::string, std::size_t, std::less<>> indices;
    std::mutex guard;
  };

  std::size_t index_of(std::string_view name) const {
    const auto found = open_->indices.find(name);
    if (found == open_->indices.end()) format().file().refuse("no tensor is named '", name, "'");
    return found->second;
  }

  template <element T>
  tensor<T> load_as(std::string_view name, const device& target, bool accepts_loss) const {
    const std::lock_guard lock(open_->guard);
    const load_request request = request_for<T>(accepts_loss, "load<T>(name, dev, vkx::convert)");
    return tensor<T>(share(open_->format.read(index_of(name), request, target)));
  }

  std::shared_ptr<state> open_;
};

}  // namespace detail
}  // namespace vkx
