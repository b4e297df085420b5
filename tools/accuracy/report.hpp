// The worst errors found, as text and as a table in the documentation.
#pragma once

#include <string>
#include <vector>

namespace accuracy {

/// The worst error of one op in one setting.
struct finding {
  std::string op;
  std::string type;
  std::string device;
  double bound = 0;
  double error = 0;
  std::string evidence{};  // the operands and the result that gave it

  bool passes() const { return error <= bound; }
  std::string text() const;
};

using report = std::vector<finding>;

/// Markdown, with a row for each op and a column for each type and device. The bound is the row's first.
std::string table_of(const report& findings);

/// Replaces what lies between `<!-- name -->` and the next `<!-- end -->` in a file.
void replace_section(const std::string& path, const std::string& name, const std::string& text);

}  // namespace accuracy
