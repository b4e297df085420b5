// The machine that records an algorithm's phases as GLSL. The words in capitals are defined by the shader's
// skeleton, which thereby decides how the work is spread over invocations.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "vkx/codegen/statements.hpp"
#include "vkx/codegen/trace.hpp"
#include "vkx/math/element.hpp"
#include "vkx/phases/program.hpp"

namespace vkx::detail {

/// The statements that make up a schedule. The host looks for them, to run phases one by one.
namespace phase_statement {

inline constexpr std::string_view once = "PHASE($a, $b, 0, 1) {";
inline constexpr std::string_view each = "PHASE($a, $b, $c, $d) {";
inline constexpr std::string_view each_pair = "PHASE($a, $b, 0, $c) {";
inline constexpr std::string_view each_column = "COLUMNS($a, $b, $c) {";
inline constexpr std::string_view repeat = "REPEAT($a, $b, sizes[$c]) {";
inline constexpr std::string_view iterate = "REPEAT($a, $b, $c) {";
inline constexpr std::string_view end_of_loop = "}  // repeat";

}  // namespace phase_statement

inline namespace VKX_ISA {

template <class T>
class traced_machine {
 public:
  using index = lane<std::int32_t, trace_family>;
  using value = lanes_of<T, trace_family>;
  using real = lanes_of<real_t<T>, trace_family>;

  struct place {
    index at;
  };

  struct row {
    traced_machine& on;
    index first;

    value operator[](const index& j) const { return on.load("$type $a = AT($b, $c);", first + j); }
    value operator[](const place& j) const { return (*this)[j.at]; }
    void set(const place& j, const value& x) const { on.store("AT($b, $c) = $a;", first + j.at, x); }
    void set(const index& j, const value& x) const {
      on.block(
          "ALONE {", {}, [&] { set(place{j}, x); }, "} TOGETHER");
    }
  };

  struct matrix {
    traced_machine& on;
    index first;
    index pitch;

    row operator[](const index& i) const { return {on, first + i * pitch}; }
  };

  explicit traced_machine(procedure& target) : target_(target) {
    for (int k = 0; k < std::ssize(sizes_); ++k) sizes_[k] = declared<index>("int $a = sizes[$b];", index(k));
  }

  index size(int k) const { return sizes_[k]; }

  matrix array(const index& rows, const index& columns) {
    const matrix made{*this, used_, columns | 1};
    used_ = used_ + rows * made.pitch;
    return made;
  }

  void read(int input, const matrix& to) {
    transfer(2 * input, [&](const index& i, const place& j, const index& outside) {
      to[i].set(
          j, load(input == 0 ? "$type $a = OUTSIDE(0, $b, $c);" : "$type $a = OUTSIDE(2, $b, $c);", outside));
    });
  }

  void write(int output, const matrix& from) {
    transfer(1 + output, [&](const index& i, const place& j, const index& outside) {
      store(
          output == 0 ? "if (is_wanted) OUTSIDE(1, $b, $c) = $a;" : "if (is_wanted) OUTSIDE(2, $b, $c) = $a;",
          outside, from[i][j]);
    });
  }

  void once(const auto& body) {
    phase(phase_statement::once, 0, 0, [&](const index& /*item*/) { body(); });
  }

  void each(const index& first, const index& end, const auto& body) {
    phase(phase_statement::each, first, end, body);
  }

  void each_column(const index& end, const auto& body) {
    phase(phase_statement::each_column, end, 0, [&](const index& j) { body(place{j}); });
  }

  void each_pair(const auto& look, const auto& plan, const auto& apply) {
    repeat(size(0), [&](const index& round) {
      phase(phase_statement::each_pair, pairs_in_round(size(0), round), 0, [&](const index& i) {
        const index_pair<index> pair = pair_in_round(size(0), round, i);
        apply(pair.low, pair.high, plan(look(pair.low, pair.high)));
      });
    });
  }

  void repeat(const index& count, const auto& body) {
    int k = 0;
    while (size(k).raw != count.raw) ++k;
    loop_of_phases(phase_statement::repeat, k, body);
  }

  void iterate(const auto& test, const auto& body) {
    loop_of_phases(phase_statement::iterate, most_sweeps_on_gpu,
                   [&](const index& sweep) { block("WHILE($a) {", {test().raw}, [&] { body(sweep); }); });
  }

  void along(const index& first, const index& end, const auto& body) {
    loop(
        "TOGETHER ALONG($a, $b, $c) {", first, end, [&](const index& j) { body(place{j}); }, "} TOGETHER");
  }

  template <class State>
  State fold(const index& first, const index& end, const State& start, const auto& step, const auto& merge) {
    const State carried = changing(start);
    along(first, end, [&](const place& j) { assign(carried, step(settled(carried), j)); });
    const auto distance = variable<index>();
    block("BUTTERFLY($a) {", {distance.raw}, [&] {
      const State own = settled(carried);
      assign(carried, merge(own, for_fields(own, [&](const real& x) {
                              return declared<real>("$type $a = exchanged($b, $c);", x, distance);
                            })));
    });
    return settled(carried);
  }

  void in_turn(const index& first, const index& end, const auto& body) {
    loop("for (int $a = $b; $a < $c; ++$a) {", first, end, body);
  }

  template <class State>
  State fold_in_turn(const index& first, const index& end, const State& start, const auto& step) {
    const State carried = changing(start);
    in_turn(first, end, [&](const index& i) { assign(carried, step(settled(carried), i)); });
    return settled(carried);
  }

  void when(const mask_t<index>& condition, const auto& body) { if_any(condition, body); }
  void if_any(const mask_t<real>& condition, const auto& body) { block("if ($a) {", {condition.raw}, body); }

  static real number(const index& i) { return convert<real_t<T>>(i); }

 private:
  template <lanes V>
  V variable() {
    return trace_family::recorded<V>(record_variable(target_, trace_family::type<V>));
  }

  template <lanes V>
  V declared(std::string_view pattern, const auto&... operands) {
    const V made = variable<V>();
    record_statement(target_, pattern, made.raw, operands.raw...);
    return made;
  }

  /// Variables with these values.
  template <class State>
  State changing(const State& start) {
    return for_fields(start, [&](const real& x) { return declared<real>("$type $a = $b;", x); });
  }

  /// What the variables hold now.
  template <class State>
  State settled(const State& carried) {
    return changing(carried);
  }

  template <class State>
  void assign(State carried, const State& next) {
    merge_fields(carried, next, [&](const real& to, const real& from) {
      record_statement(target_, "$a = $b;", to.raw, from.raw);
      return to;
    });
  }

  /// These two have a statement for each part of an element.
  value load(std::string_view pattern, const index& at) {
    int part = 0;
    return for_fields(math::zeros<value>(),
                      [&](const real& /*zero*/) { return declared<real>(pattern, at, index(part++)); });
  }

  void store(std::string_view pattern, const index& at, const value& x) {
    int part = 0;
    for_fields(x, [&](const real& each) {
      record_statement(target_, pattern, each.raw, at.raw, index(part++).raw);
      return each;
    });
  }

  void block(std::string_view opening, std::initializer_list<value_id> given, const auto& body,
             std::string_view closing = "}") {
    std::array<value_id, 4> values{-1, -1, -1, -1};
    std::copy(given.begin(), given.end(), values.begin());
    record_statement(target_, opening, values[0], values[1], values[2], values[3]);
    body();
    record_statement(target_, closing);
  }

  void loop(std::string_view opening, const index& first, const index& end, const auto& body,
            std::string_view closing = "}") {
    const auto i = variable<index>();
    block(
        opening, {i.raw, first.raw, end.raw}, [&] { body(i); }, closing);
  }

  void phase(std::string_view opening, const index& a, const index& b, const auto& body) {
    const auto item = variable<index>();
    block(
        opening, {index(phases_++).raw, item.raw, a.raw, b.raw}, [&] { body(item); }, "} END_OF_PHASE");
  }

  void loop_of_phases(std::string_view opening, const index& count, const auto& body) {
    const auto turn = variable<index>();
    block(
        opening, {index(depth_++).raw, turn.raw, count.raw}, [&] { body(turn); },
        phase_statement::end_of_loop);
    --depth_;
  }

  /// Calls `copy(row, column, offset)` for each element of an operand.
  void transfer(int operand, const auto& copy) {
    const auto field = [&](int k) {
      return declared<index>("int $a = layouts[$b];", index(4 * operand + k));
    };
    const index columns = field(1);
    const index row_step = field(2);
    const index column_step = field(3);
    each(0, field(0), [&](const index& i) {
      along(0, columns, [&](const place& j) { copy(i, j, i * row_step + j.at * column_step); });
    });
  }

  procedure& target_;
  std::array<index, 3> sizes_{};
  index used_ = 0;
  int phases_ = 0;
  int depth_ = 0;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
