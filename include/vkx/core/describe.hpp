// What a launch computes, in a few words and as a count of ops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "vkx/core/fusion.hpp"

namespace vkx::detail {

/// Calls `visit(name)` for each op of a kernel and its stages.
void for_each_op(const kernel& code, const auto& visit) {
  for (const char* name : code.op_names) visit(name);
  if (code.stages == nullptr) return;
  for (const fusion::stage& each : code.stages->stages) for_each_op(*each.code, visit);
}

/// Each op once, in the order of its first use.
VKX_COLD std::string list_ops(const kernel& code) {
  struct tally {
    std::string_view name;
    int count;
  };
  small_vector<tally> ops;
  for_each_op(code, [&](std::string_view name) {
    if (constexpr std::string_view prefix = "operator"; name.starts_with(prefix))
      name.remove_prefix(prefix.size());
    if (name.empty()) return;
    tally* own = ops.begin();
    while (own != ops.end() && own->name != name) ++own;
    ++(own != ops.end() ? *own : ops.push_back({name, 0})).count;
  });
  std::string line;
  for (const tally& op : ops)
    append_all(line,
               {line.empty() ? "" : " ", op.name, op.count > 1 ? join({" (", op.count, " times)"}) : ""});
  return line;
}

inline const char* method_name(const launch& work) {
  return work.fold != nullptr     ? work.fold->name
         : work.method != nullptr ? work.method->name
         : work.code != nullptr   ? "elementwise"
                                  : "copy";
}

/// Such as "float32 sum of [square], [sqrt /]".
VKX_COLD std::string describe(launch_list steps, const char* framed_by = nullptr) {
  std::string words(facts(steps[steps.size() - 1]->outputs[0]->type).name);
  for (const launch* const& step : steps) {
    const std::string ops = step->code != nullptr ? list_ops(*step->code) : "";
    words += &step == steps.begin() ? " " : ", ";
    if (ops.empty() || step->method != nullptr || framed_by != nullptr)
      append_all(words, {framed_by != nullptr ? framed_by : method_name(*step), ops.empty() ? ""
                                                                                : step->fold != nullptr
                                                                                    ? " of "
                                                                                    : ", then "});
    if (!ops.empty()) append_all(words, {"[", ops, "]"});
  }
  return words;
}

}  // namespace vkx::detail
