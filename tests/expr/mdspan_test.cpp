// `tools/check-platforms newest` has a real std::mdspan. Older libraries get a model of it.
#include <version>
#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

#include "tests/support/test.hpp"

namespace {

#ifdef __cpp_lib_mdspan
template <class T>
using columns = std::mdspan<T, std::dextents<std::size_t, 2>, std::layout_left>;
#else
template <class T>
struct columns {
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using data_handle_type = T*;
  using reference = T&;
  using rank_type = std::size_t;

  static constexpr bool is_always_strided() { return true; }
  static constexpr std::size_t rank() { return 2; }
  T* data_handle() const { return first; }
  std::size_t extent(std::size_t axis) const { return axis == 0 ? height : width; }
  std::size_t stride(std::size_t axis) const { return axis == 0 ? 1 : height; }

  T* first;
  std::size_t height;
  std::size_t width;
};
#endif

}  // namespace

CPU_TEST("an mdspan is borrowed with its layout") {
  std::array values{0, 1, 2, 3, 4, 5};
  const auto t = vkx::borrow(columns<int>{values.data(), 2U, 3U});
  CHECK_VALUES(t, 0, 2, 4, 1, 3, 5);
  t(0, 1) = 9;
  CHECK_EQ(values[2], 9);
  CHECK_REFUSES(vkx::borrow(columns<const int>{values.data(), 2U, 3U}).assign(1), vkx::value_error,
                "read-only");
#ifdef __cpp_lib_mdspan
  CHECK_EQ(vkx::borrow(std::mdspan<int, std::extents<int>>(&values[5])).item(), 5);
#endif
}
