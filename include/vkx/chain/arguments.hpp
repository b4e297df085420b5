// A chain's data: its inputs, scalars and lambdas, in the order in which its formula takes them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "vkx/graph/elementwise.hpp"

namespace vkx::detail {

/// The domain that several operands broadcast to. It is nearly always that of an input, and then only points
/// there: values live on the heap, and the chain keeps them alive.
class joint_domain {
 public:
  joint_domain() = default;
  explicit joint_domain(const domain* of_input) : joint_(of_input) {}
  joint_domain(const domain& whole, array_ref<const graph_value> inputs);

  /// Null if there are only scalars.
  const domain* get() const { return joint_; }

  void add(const char* operation, const joint_domain& next) {
    if (joint_ == nullptr && !next.own_) {
      joint_ = next.joint_;
    } else {
      join(operation, next);
    }
  }

 private:
  void join(const char* operation, const joint_domain& next);
  void widen(const char* operation, const joint_domain& next);

  const domain* joint_ = nullptr;
  graph_value own_;
};

inline std::uint32_t new_scalar_identity() {
  static thread_local std::uint32_t last = 0;
  return ++last;
}

/// `T` needs no widening.
template <class T>
scalar_argument scalar_argument_of(const T& number) {
  const std::conditional_t<std::same_as<T, bool>, std::uint32_t, T> whole_words = number;
  scalar_argument argument{{}, sizeof whole_words / 4, new_scalar_identity()};
  std::memcpy(argument.words.data(), &whole_words, sizeof whole_words);
  return argument;
}

template <std::size_t Inputs, std::size_t Scalars, std::size_t Functions>
struct argument_pack {
  static constexpr std::size_t input_count = Inputs;
  static constexpr std::size_t scalar_count = Scalars;
  static constexpr std::size_t function_count = Functions;

  std::array<graph_value, Inputs> inputs;
  std::array<scalar_argument, Scalars> scalars;
  std::array<shared_function, Functions> functions;
  joint_domain space;

  operator kernel_arguments() const { return {inputs, scalars, functions}; }
};

template <class... Packs>
using joined_pack = argument_pack<(std::remove_cvref_t<Packs>::input_count + ...),
                                  (std::remove_cvref_t<Packs>::scalar_count + ...),
                                  (std::remove_cvref_t<Packs>::function_count + ...)>;

template <class T, std::size_t Count>
void append_to(T*& next, const std::array<T, Count>& items) {
  for (std::size_t i = 0; i != Count; ++i) *next++ = items[i];
}

/// A word at a time, as they were written: a load that spans several recent stores waits for them all.
template <std::size_t Count>
void append_to(scalar_argument*& next, const std::array<scalar_argument, Count>& items) {
  for (const auto& [words, word_count, identity] : items)
    *next++ = {{words[0], words[1], words[2], words[3]}, word_count, identity};
}

template <std::size_t Count>
void append_to(graph_value*& next, std::array<graph_value, Count>&& items) {
  for (std::size_t i = 0; i != Count; ++i) next++->swap(items[i]);
}

/// Fills `all`, which is empty, with the arguments of the parts.
template <class Pack, class... Parts>
void join_packs(Pack& all, const char* operation, Parts&&... parts) {
  ((parts.input_count > 0 ? all.space.add(operation, parts.space) : void()), ...);
  graph_value* inputs = all.inputs.data();
  scalar_argument* scalars = all.scalars.data();
  shared_function* functions = all.functions.data();
  (append_to(scalars, parts.scalars), ...);
  (append_to(functions, parts.functions), ...);
  (append_to(inputs, std::forward<Parts>(parts).inputs), ...);
}

/// Replaces each distinct input by `change` of it, which broadcasts to `whole`.
template <class Pack, class Change>
Pack with_each_input(const Pack& given, const domain& whole, const Change& change) {
  Pack changed{{}, given.scalars, given.functions, {}};
  for (std::size_t i = 0; i != Pack::input_count; ++i) {
    std::size_t first = 0;
    while (given.inputs[first].get() != given.inputs[i].get()) ++first;
    changed.inputs[i] = first < i ? changed.inputs[first] : change(given.inputs[i]);
  }
  changed.space = joint_domain(whole, changed.inputs);
  return changed;
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/chain/arguments.ipp")
