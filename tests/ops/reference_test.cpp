// The reference's table of ops, made from their definitions. On a mismatch this prints the right one.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <utility>

#include "vkx/ops/op.hpp"

namespace {

using namespace vkx::detail;

/// The spellings of the ops that share the rest of a row.
std::map<std::string, std::string>& rows() {
  static std::map<std::string, std::string> listed;
  return listed;
}

template <class Op, std::size_t... I>
std::string row_of(std::index_sequence<I...> /*operands*/) {
  std::string row;
  for (const dtype type : {dtype::boolean, dtype::int32, dtype::float32, dtype::complex64}) {
    const bool is_taken = (Op::kinds & takes::only(facts(type).kind)) != 0;
    row += join({" | ", is_taken ? facts(Op::result_dtype(Op::operand_dtype(type))).name : "-"});
  }
  constexpr bool is_binary = sizeof...(I) == 2;
  const char* const sparse = is_binary && Op::keeps_zero && Op::keeps_second_zero ? "any"
                             : is_binary && Op::keeps_joint_zero                  ? "both"
                             : sizeof...(I) <= 2 && Op::keeps_zero                ? "first"
                                                                                  : "-";
  return join({row, " | ", has_slopes<Op> ? "yes" : "-", " | ", sparse, " |\n"});
}

template <class Op, std::size_t Operands>
bool list(const std::string& spelling) {
  std::string call = spelling + std::array{"(x)", "(a, b)", "(a, b, c)"}[Operands - 1];
  if (spelling.starts_with("operator")) {
    std::string symbol;
    for (const char each : spelling.substr(8)) symbol += each == '|' ? "\\|" : std::string(1, each);
    call = Operands == 1 ? symbol + "x" : "a " + symbol + " b";
  }
  std::string& names = rows()[row_of<Op>(std::make_index_sequence<Operands>{})];
  names += (names.empty() ? "`" : " `") + call + '`';
  return true;
}

}  // namespace

// Each public spelling now lists its op, so none can be left out.
#undef VKX_UNARY
#undef VKX_BINARY
#undef VKX_TERNARY
#define VKX_UNARY(spelling, op) const bool is_listed_##op = list<detail::op, 1>(#spelling);
#define VKX_BINARY(spelling, op) const bool is_listed_##op = list<detail::op, 2>(#spelling);
#define VKX_TERNARY(spelling, op) const bool is_listed_##op = list<detail::op, 3>(#spelling);
#include "vkx/ops/all.hpp"

TEST_CASE("the reference lists each op as it is defined") {
  list<equal_op, 2>(equal_op::name);
  list<not_equal_op, 2>(not_equal_op::name);
  list<less_op, 2>(less_op::name);
  list<less_equal_op, 2>(less_equal_op::name);
  list<greater_op, 2>(greater_op::name);
  list<greater_equal_op, 2>(greater_equal_op::name);
  std::string table = "|---|---|---|---|---|---|---|\n";
  for (const auto& [facts, names] : rows()) table += join({"| ", names, facts});

  std::ifstream page(std::filesystem::path(__FILE__).parent_path() / "../../docs/reference.md");
  const std::string text(std::istreambuf_iterator<char>(page), {});
  CHECK_MESSAGE(text.find(table + '\n') != std::string::npos, table);
}
