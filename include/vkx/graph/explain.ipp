// A dry run that describes each launch in words.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "vkx/codegen/dry_run.hpp"
#include "vkx/core/fusion.hpp"
#include "vkx/graph/compute.hpp"
#include "vkx/graph/explain.hpp"

namespace vkx::detail {

namespace {  // so that programs that explain nothing do not compile it

class explanation final : public dry_run {
 public:
  bool run(const launch& work) override {
    const char* const what = work.fold != nullptr     ? work.fold->name
                             : work.method != nullptr ? work.method->name
                             : work.code != nullptr   ? "elementwise"
                                                      : "copy";
    std::string line = join({++launches_, ". ", what, " over ", work.space.extents, "\n"});
    if (work.code != nullptr) line += ops_of(*work.code);
    for (const view* output : work.outputs) {
      if (!output->memory) continue;
      lines_.push_back(
          join({line, "   writes ", facts(output->type).name, " ", output->extents, ", ", output->bytes(),
                " bytes, ", std::cmp_less(output->bytes(), output->memory->bytes()) ? "part of " : ""}));
      written_.push_back(output->memory);
      line.clear();
    }
    return true;
  }

  std::string text(array_ref<const graph_value> roots) {
    const value_list results = compute(roots, this);
    const char* const result = roots.size() == 1 ? "the result\n" : "a result\n";
    std::string all;
    for (std::size_t i = 0; i < lines_.size(); ++i)
      append_all(all, {lines_[i], written_[i].expired() ? "a temporary\n" : result});
    return all.empty() ? "nothing to run\n" : all;
  }

 private:
  struct tally {
    std::string_view name;
    int count;
  };

  static void count_ops(const kernel& code, small_vector<tally>& ops) {
    for (std::string_view name : code.op_names) {
      if (constexpr std::string_view prefix = "operator"; name.starts_with(prefix))
        name.remove_prefix(prefix.size());
      if (name.empty()) continue;
      tally* own = std::find_if(ops.begin(), ops.end(), [&](const tally& op) { return op.name == name; });
      ++(own != ops.end() ? *own : ops.push_back({name, 0})).count;
    }
    if (code.stages == nullptr) return;
    for (const fusion::stage& each : code.stages->stages) count_ops(*each.code, ops);
  }

  /// Each op once, in the order of its first use.
  static std::string ops_of(const kernel& code) {
    small_vector<tally> ops;
    count_ops(code, ops);
    std::string line;
    for (const tally& op : ops)
      append_all(line, {line.empty() ? "   fuses " : " ", op.name,
                        op.count > 1 ? join({" (", op.count, " times)"}) : ""});
    return line.empty() ? line : line + "\n";
  }

  int launches_ = 0;
  small_vector<std::string> lines_;
  small_vector<std::weak_ptr<storage>> written_;  // for each line
};

}  // namespace

VKX_DEFINITION std::string explain_values(array_ref<const graph_value> roots) {
  return explanation().text(roots);
}

}  // namespace vkx::detail
