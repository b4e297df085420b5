// Gathers an algorithm's forms on each machine into a `phase_program`, and chooses among the CPU's.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "vkx/phases/along_rows.hpp"
#include "vkx/phases/in_lanes.hpp"
#include "vkx/phases/traced.hpp"
#include "vkx/runtime/devices.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// Runs nothing, and only adds up the arrays.
template <class T>
struct measuring_machine : cpu_machine<T, single_family> {
  struct matrix {};

  const phase_sizes& sizes;
  std::int64_t unit;
  std::int64_t elements = 0;

  std::int64_t size(int k) const { return sizes[k]; }
  matrix array(std::int64_t rows, std::int64_t columns) {
    elements += rows * odd_pitch(columns, unit);
    return {};
  }
};

/// An algorithm that says `waits_for_division` gets two registers of matrices at a time, which overlap the
/// waits.
template <template <class> class Algorithm, class T>
class phase_forms {
 public:
  static std::int64_t elements(const phase_sizes& sizes, std::int64_t unit) {
    measuring_machine<T> on{{}, sizes, unit};
    [[maybe_unused]] const measured declared{on};
    return on.elements;
  }

  static void trace(procedure& target) {
    traced_machine<T> on(target);
    Algorithm<traced_machine<T>>{on}.run();
  }

  static void on_cpu(const phase_task& task) {
    if constexpr (requires { measured::waits_for_division; }) {
      if (task.sizes[0] <= 8 || (task.sizes[0] <= 32 && task.sizes[2] == 0 && task.count() > family::width))
        return in_lanes<host_family<sizeof(real_t<T>)>>(task);
    }
    const std::int64_t bytes = elements(task.sizes, 1) * family::width * std::int64_t{sizeof(T)};
    const bool suits_lanes = bytes <= 8192 || (task.count() > family::width / 4 && bytes <= 1 << 20);
    suits_lanes ? in_lanes<family>(task) : along_rows(task);
  }

  using measured = Algorithm<measuring_machine<T>>;

 private:
  using family = register_family<sizeof(real_t<T>)>;

  /// Zeros, so that unused lanes hold nothing that is slow to work on.
  static view room_for(std::int64_t count) {
    view room = allocate_view({{count}, count, cpu()}, dtype_of<T>);
    std::memset(room.host_address(), 0, room.bytes());
    return room;
  }

  template <class Family>
  static void in_lanes(const phase_task& task) {
    const std::int64_t each = elements(task.sizes, 1);
    share_elements(divide_up(task.count(), Family::width), task.count() * each * task.sizes[0],
                   [&](std::int64_t first, std::int64_t end) {
                     const view room = room_for(each * Family::width);
                     for (std::int64_t group = first; group < end; ++group)
                       run_group<Family>(task, room.host_address(), group * Family::width);
                   });
  }

  template <class Family>
  VKX_FLAT_OUTLINE static void run_group(const phase_task& task, std::byte* room, std::int64_t first) {
    lanes_machine<T, Family> on(task, reinterpret_cast<lanes_of<T, Family>*>(room), first);
    Algorithm<decltype(on)>{on}.run();
  }

  static void along_rows(const phase_task& task) {
    const bool shares_each_matrix = task.count() < 4;
    share_among_threads(task.count(), !shares_each_matrix, [&](std::int64_t first, std::int64_t end) {
      const view room = room_for(elements(task.sizes, family::width));
      for (std::int64_t i = first; i < end; ++i) {
        rows_machine<T, family> on(task, reinterpret_cast<T*>(room.host_address()), i, shares_each_matrix);
        Algorithm<decltype(on)>{on}.run();
      }
    });
  }
};

template <template <class> class Algorithm, class T>
inline constexpr phase_program phase_program_for{
    phase_forms<Algorithm, T>::measured::name, phase_forms<Algorithm, T>::elements,
    phase_forms<Algorithm, T>::on_cpu, phase_forms<Algorithm, T>::trace};

/// For an algorithm that suits only a GPU. The other gives the same results, if the device lacks the type.
template <template <class> class Algorithm, template <class> class OnCpu, class T>
inline constexpr phase_program gpu_program_for{
    phase_forms<Algorithm, T>::measured::name, phase_forms<Algorithm, T>::elements,
    phase_forms<OnCpu, T>::on_cpu, phase_forms<Algorithm, T>::trace};

}  // namespace VKX_ISA
}  // namespace vkx::detail
