// Programs that must not compile. CMakeLists.txt picks one by its macro, and checks the reason given.
#include <vkx/vkx.hpp>

int main() {
  const vkx::tensor<float> x = {1, 2};
#if defined(wrong_element_type)
  const auto refused = x << 1;
#elif defined(uint64_with_signed)
  const auto refused = vkx::cast<std::uint64_t>(x) + vkx::cast<std::int8_t>(x);
#elif defined(assignment_changes_type)
  x.assign(vkx::cast<double>(x));
#elif defined(if_inside_map)
  const auto refused = vkx::map([](auto value) { return value > 0 ? value : -value; }, x);
#elif defined(tensor_inside_map)
  const auto refused = vkx::map([&](auto value) { return value + x; }, x);
#elif defined(max_with_a_bound)
  vkx::max(x, 0.0);
#elif defined(gradient_of_an_integer)
  vkx::grad([](auto i) { return i * 0.5F; }, vkx::cast<int>(x));
#elif defined(eval_inside_grad)
  vkx::grad([](auto w) { return vkx::eval(w * w) * w; }, x);
#elif defined(nested_gradient)
  vkx::grad([&](auto w) { return std::get<0>(vkx::grad([&](auto v) { return v * w; }, x)); }, x);
#elif defined(determinant_of_integers)
  vkx::det(vkx::eye<int>(2));
#elif defined(cosine_of_sparse)
  vkx::cos(vkx::to_coo(x));
#elif defined(assign_to_a_view)
  x.slice(0) = x.slice(1);
#elif defined(number_to_a_view)
  x.slice(0) = 5.F;
#elif defined(expression_in_if)
  if (vkx::all(x > 0)) return 1;
#elif defined(reassigned_expression)
  auto e = x * 2;
  e = e + x;
#elif defined(reassigned_inside_grad)
  vkx::grad(
      [](auto h) {
        h = vkx::tanh(h);
        return h;
      },
      x);
#elif defined(unlike_parts)
  const auto refused = vkx::stack({x, x * 2});
#elif defined(slice_by_mask)
  const auto refused = x.slice(x > 1);
#elif defined(std_inside_map)
  const auto refused = vkx::map([](auto value) { return std::exp(value); }, x);
#elif defined(number_from_a_sum)
  const float refused = vkx::sum(x);
#endif
}
