// Reads the subscripts of an `einsum` into labels. A letter is its own label, and the axes of `...` are 0 to
// 7, counted from the last one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "vkx/core/array_ref.hpp"
#include "vkx/core/small_vector.hpp"
#include "vkx/products/labels.hpp"

namespace vkx::detail {

class subscripts {
 public:
  static constexpr std::size_t label_count = 128;

  small_vector<shape> operands;
  shape result;
  std::array<std::int64_t, label_count> extents{};  ///< Of each label, after broadcasting.

  VKX_COLD subscripts(std::string_view given, array_ref<const shape> shapes) : given_(given) {
    std::string letters(given);
    std::erase(letters, ' ');
    const std::size_t arrow = letters.find("->");
    std::string_view terms = std::string_view(letters).substr(0, arrow);
    if (const auto count = static_cast<std::size_t>(std::count(terms.begin(), terms.end(), ',')) + 1;
        count != shapes.size())
      refuse<value_error>("has subscripts for ", count, " operands, but there are ", shapes.size());
    extents.fill(1);
    for (const shape& each : shapes) {
      const std::size_t comma = std::min(terms.find(','), terms.size());
      add_operand(terms.substr(0, comma), each);
      terms.remove_prefix(std::min(comma + 1, terms.size()));
    }
    arrow == std::string::npos ? imply_result() : read_result(std::string_view(letters).substr(arrow + 2));
  }

 private:
  template <class Error, class... Pieces>
  [[noreturn]] void refuse(const Pieces&... cause) const {
    fail<Error>("einsum", "'", given_, "' ", cause...);
  }

  /// How many letters a term has.
  int checked_letters(std::string_view term) const {
    const std::size_t dots = term.find("...");
    for (std::size_t at = 0; at < term.size(); ++at) {
      const int lower = term[at] | ' ';
      if ((lower < 'a' || lower > 'z') && (at < dots || at >= dots + 3))
        refuse<value_error>("may have only letters, commas, one '->', and one '...' in each term");
    }
    return static_cast<int>(
        std::min<std::size_t>(term.size() - (dots == std::string_view::npos ? 0 : 3), INT32_MAX));
  }

  static shape labels_of(std::string_view term, int broadcast_axes) {
    shape labels;
    for (std::size_t at = 0; at < term.size(); at += term[at] == '.' ? 3 : 1) {
      if (term[at] != '.') labels.push_back(term[at]);
      for (int axis = broadcast_axes; term[at] == '.' && axis-- > 0;) labels.push_back(axis);
    }
    return labels;
  }

  void add_operand(std::string_view term, const shape& own) {
    const int spare = rank_of(own) - checked_letters(term);
    if (spare < 0 || (spare > 0 && term.find('.') == std::string_view::npos))
      refuse<shape_error>("has '", term, "' for an operand of shape ", own);
    broadcast_axes_ = std::max(broadcast_axes_, spare);
    const shape& labels = operands.push_back(labels_of(term, spare));
    for (int axis = 0; axis < rank_of(own); ++axis) {
      std::int64_t& extent = extents.begin()[labels[axis]];
      const std::int64_t within = own[axis_labelled(labels, labels[axis])];
      if (within != own[axis] || (extent != 1 && own[axis] != 1 && extent != own[axis])) {
        const char letter = static_cast<char>(labels[axis]);
        refuse<shape_error>("gives '", labels[axis] < max_rank ? "..." : std::string_view(&letter, 1),
                            "' the extents ", within != own[axis] ? within : extent, " and ", own[axis]);
      }
      if (own[axis] != 1) extent = own[axis];
      ++uses_.begin()[labels[axis]];
    }
  }

  /// The axes of `...`, and then the letters that appear once, in ASCII's order.
  void imply_result() {
    result = labels_of("...", broadcast_axes_);
    for (std::size_t letter = 'A'; letter < label_count; ++letter) {
      if (uses_[letter] == 1) result.push_back(static_cast<std::int64_t>(letter));
    }
  }

  void read_result(std::string_view term) {
    checked_letters(term);
    if (broadcast_axes_ > 0 && term.find('.') == std::string_view::npos)
      refuse<value_error>("needs '...' in its result too");
    result = labels_of(term, broadcast_axes_);
    for (int axis = 0; axis < rank_of(result); ++axis) {
      const char letter = static_cast<char>(result[axis]);
      if (axis_labelled(result, letter) != axis)
        refuse<value_error>("repeats '", std::string_view(&letter, 1), "' in its result");
      if (uses_.begin()[result[axis]] == 0)
        refuse<value_error>("has '", std::string_view(&letter, 1), "' in its result, but in no operand");
    }
  }

  std::string_view given_;
  std::array<int, label_count> uses_{};
  int broadcast_axes_ = 0;
};

}  // namespace vkx::detail
