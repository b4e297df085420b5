#include "tools/accuracy/report.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace accuracy {
namespace {

std::string heading_of(const finding& found) { return "`" + found.type + "` " + found.device; }

/// Rounded up, so that a table never flatters.
std::string figure_of(const finding& found) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << std::ceil(found.error * 100) / 100;
  return out.str();
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

}  // namespace

std::string finding::text() const {
  std::ostringstream out;
  out << (passes() ? "ok   " : "FAIL ") << op << ", " << type << ", " << device << ": " << figure_of(*this)
      << " of " << bound << " ULP; " << evidence;
  return out.str();
}

std::string table_of(const report& findings) {
  std::vector<std::string> ops;
  std::vector<std::string> headings;
  for (const finding& found : findings) {
    add_once(ops, found.op);
    add_once(headings, heading_of(found));
  }
  std::ostringstream out;
  out << "| Op | Bound |";
  for (const std::string& heading : headings) out << ' ' << heading << " |";
  out << "\n|---|--:|";
  for (std::size_t i = 0; i < headings.size(); ++i) out << "--:|";
  for (const std::string& op : ops) {
    const auto first =
        std::find_if(findings.begin(), findings.end(), [&](const finding& f) { return f.op == op; });
    out << "\n| `" << op << "` | " << first->bound << " |";
    for (const std::string& heading : headings) {
      const auto cell = std::find_if(
          first, findings.end(), [&](const finding& f) { return f.op == op && heading_of(f) == heading; });
      if (cell != findings.end()) out << ' ' << figure_of(*cell) << (cell->passes() ? "" : " **(missed)**");
      out << " |";
    }
  }
  return out.str() + '\n';
}

void replace_section(const std::string& path, const std::string& name, const std::string& text) {
  std::ostringstream old;
  old << std::ifstream(path).rdbuf();
  std::string page = old.str();
  const std::string marker = "<!-- " + name + " -->\n";
  const std::size_t start = page.find(marker);
  const std::size_t end = page.find("<!-- end -->", start);
  if (end == std::string::npos) throw std::runtime_error(path + " has no section marked " + marker);
  page.replace(start, end - start, marker + text);
  if (!(std::ofstream(path) << page << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace accuracy
