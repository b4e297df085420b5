# The header is parsed once for all the cases.
set(flags -std=c++20 -DVKX_COMPILED -I${PROJECT_SOURCE_DIR}/include)
set(header ${CMAKE_CURRENT_BINARY_DIR}/all.hpp)
file(CONFIGURE OUTPUT ${header} CONTENT "#include <vkx/vkx.hpp>\n")
add_test(NAME misuse_header COMMAND ${CMAKE_CXX_COMPILER} ${flags} -x c++-header ${header} -o ${header}.gch)
set_tests_properties(misuse_header PROPERTIES FIXTURES_SETUP misuse)

# Each case of cases.cpp must fail to compile, and the first error must give this reason.
function(refuses case reason)
  add_test(NAME misuse_${case}
           COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fsyntax-only -include ${header} -D${case} ${CMAKE_CURRENT_SOURCE_DIR}/cases.cpp)
  set_tests_properties(misuse_${case} PROPERTIES FIXTURES_REQUIRED misuse
                                                 PASS_REGULAR_EXPRESSION "error: static[^\n]*${reason}"
                                                 FAIL_REGULAR_EXPRESSION "error: .*error: static[^\n]*${reason}")
endfunction()

refuses(wrong_element_type "vkx::operator<< does not take this element type")
refuses(uint64_with_signed "no type holds both uint64 and a signed integer")
refuses(assignment_changes_type "the element types differ: convert with vkx::cast")
refuses(if_inside_map "a value in map cannot steer")
refuses(tensor_inside_map "a tensor cannot be used inside map's lambda")
refuses(max_with_a_bound "use vkx::maximum")
refuses(gradient_of_an_integer "an integer or bool argument has no gradient")
refuses(eval_inside_grad "would drop its gradient")
refuses(nested_gradient "pass lazy<T>")
refuses(determinant_of_integers "cast the matrix first")
refuses(cosine_of_sparse "this op does not map 0 to 0")
