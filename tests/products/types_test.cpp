// Products in each family of element types.
#include "tests/support/products.hpp"

using vkx::matmul;
using vkx::tensor;

namespace {

template <class T>
void check_type() {
  // Tiles, a matrix by a vector either way round, and small matrices side by side.
  for (const auto& [left, right] : {std::pair<vkx::shape, vkx::shape>{{19, 21}, {21, 37}},
                                    {{150, 130}, {130, 1}},
                                    {{1, 130}, {130, 150}},
                                    {{70, 2, 3}, {70, 3, 2}}}) {
    const tensor<T> a = test::whole_numbers<T>(left, 1);
    const tensor<T> b = test::whole_numbers<T>(right, 2);
    INFO(a.shape(), " by ", b.shape());
    static_assert(std::same_as<vkx::value_type_t<decltype(matmul(a, b))>, T>);
    CHECK(test::are_equal(matmul(a, b), test::summed_product(a, b)));
  }
}

template <class T>
auto dot(std::initializer_list<T> a, std::initializer_list<T> b) {
  return matmul(vkx::from_host(a), vkx::from_host(b));
}

}  // namespace

DEVICE_TEST("double") { check_type<double>(); }
DEVICE_TEST("complex") { check_type<std::complex<float>>(); }

DEVICE_TEST("16-bit floats add up in float") {
  check_type<vkx::float16>();
  CHECK_VALUES(dot<vkx::float16>({300, 300, -300, -299}, {200, 200, 200, 200}), 200);
}

DEVICE_TEST("integers are exact, and wrap") {
  check_type<std::int8_t>();
  CHECK_VALUES(dot<std::int8_t>({100, 100}, {2, 1}), 44);
  CHECK_VALUES(dot<std::int64_t>({(std::int64_t{1} << 53) + 1, 1}, {1, 2}), (std::int64_t{1} << 53) + 3);
}

DEVICE_TEST("bools give whether any pair is true") {
  CHECK_VALUES(matmul(tensor<bool>{{true, true}, {true, false}}, tensor<bool>{{true, false}, {true, true}}),
               true, true, true, false);
}

DEVICE_TEST("types promote as in a sum") {
  const auto product = matmul(tensor<std::int8_t>{{100, 100}}, tensor<float>{{2.5F}, {1}});
  static_assert(std::same_as<decltype(product)::value_type, float>);
  CHECK_VALUES(product, 350);
}
