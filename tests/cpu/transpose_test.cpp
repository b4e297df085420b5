// Transposes on the CPU, at sizes around a register, a buffered run and a tile.
#include "tests/support/test.hpp"

namespace {

template <class T>
void check_transposed(std::int64_t rows, std::int64_t columns) {
  INFO(rows, " rows of ", columns);
  std::vector<T> values(static_cast<std::size_t>(rows * columns));  // so that a sanitizer knows their end
  std::vector<T> expected(values.size());
  for (std::int64_t i = 0; i < rows * columns; ++i)
    values.begin()[i] = expected.begin()[i % columns * rows + i / columns] = static_cast<T>(i);
  const auto turned = vkx::borrow(values.data(), {rows, columns}).transpose();
  const auto target = vkx::empty<T>({columns, rows}, vkx::cpu());
  target.assign(turned);
  CHECK(target.to_vector() == expected);
  target.assign(2 * turned - target);
  CHECK(target.to_vector() == expected);
}

}  // namespace

TEST_CASE("each element of a transpose reaches its place") {
  for (const int rows : {15, 16, 64, 81, 256, 1043}) {
    for (const int columns : {17, 32, 63, 64, 71, 128, 203}) {
      check_transposed<float>(rows, columns);
      check_transposed<double>(rows, columns);
    }
  }
}
