// A dry run that describes each launch in words.
#pragma once

#include <memory>
#include <string>
#include <string_view>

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
    if (const std::string ops = work.code != nullptr ? ops_of(*work.code) : ""; !ops.empty())
      append_all(line, {"   fuses ", ops, "\n"});
    for (const view* output : work.outputs) {
      if (!output->memory) continue;
      lines_.push_back(join({line, "   writes ", facts(output->type).name, " ", output->extents, ", ",
                             output->bytes(), " bytes"}));
      written_.push_back(output->memory);
      line.clear();
    }
    return true;
  }

  std::string text(const graph_value& root) {
    const value_list results = compute({&root, 1}, this);
    std::string all;
    for (std::size_t i = 0; i < lines_.size(); ++i)
      append_all(all, {lines_[i], written_[i].expired() ? ", a temporary\n" : ", the result\n"});
    return all;
  }

 private:
  static std::string ops_of(const kernel& code) {
    std::string ops;
    const auto add = [&](std::string_view more) {
      constexpr std::string_view prefix = "operator";
      append_all(ops, {ops.empty() || more.empty() ? "" : " ",
                       more.substr(more.starts_with(prefix) ? prefix.size() : 0)});
    };
    for (const char* name : code.op_names) add(name);
    if (code.stages == nullptr) return ops;
    for (const fusion::stage& each : code.stages->stages) add(ops_of(*each.code));
    return ops;
  }

  int launches_ = 0;
  small_vector<std::string> lines_;
  small_vector<std::weak_ptr<storage>> written_;  // for each line
};

}  // namespace

VKX_DEFINITION std::string explain_value(const graph_value& root) { return explanation().text(root); }

}  // namespace vkx::detail
