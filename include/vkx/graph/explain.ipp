// A dry run that describes each launch in words.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "vkx/codegen/dry_run.hpp"
#include "vkx/core/describe.hpp"
#include "vkx/graph/compute.hpp"
#include "vkx/graph/explain.hpp"

namespace vkx::detail {

namespace {  // so that programs that explain nothing do not compile it

class explanation final : public dry_run {
 public:
  bool run(const launch& work) override {
    std::string line = join({++launches_, ". ", method_name(work), " over ", work.space.extents, "\n"});
    if (const std::string ops = work.code != nullptr ? list_ops(*work.code) : ""; !ops.empty())
      append_all(line, {"   fuses ", ops, "\n"});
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
  int launches_ = 0;
  small_vector<std::string> lines_;
  small_vector<std::weak_ptr<storage>> written_;  // for each line
};

}  // namespace

VKX_DEFINITION std::string explain_values(array_ref<const graph_value> roots) {
  return explanation().text(roots);
}

}  // namespace vkx::detail
