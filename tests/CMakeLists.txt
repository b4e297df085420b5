# A shared library, so that each test links in a moment rather than against all of shaderc.
add_library(vkx_test_support SHARED support/main.cpp support/strict_limits.cpp support/strict_memory.cpp
  $<TARGET_OBJECTS:vkx_compiled>)
target_link_libraries(vkx_test_support PUBLIC vkx_headers doctest::doctest PRIVATE vkx::detail_vulkan)
target_include_directories(vkx_test_support PUBLIC ${PROJECT_SOURCE_DIR} ${VKX_VULKAN_INCLUDE_DIR})
target_compile_definitions(vkx_test_support PUBLIC VKX_COMPILED VKX_COMPILED_ALIKE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(vkx_test_support PRIVATE -O0)

# Parsing the headers is half of a small test's compile time, so it is done once for each way of compiling.
foreach(way IN ITEMS optimised plain)
  add_precompiled_header(vkx_${way}_header support/test.hpp)
  target_link_libraries(vkx_${way}_header PRIVATE vkx_test_support)
endforeach()
target_compile_options(vkx_plain_header PRIVATE -O0)

# Optimising doubles the rest. It is kept for what the compiler could get wrong or make slow: the CPU's loops, the
# gradients' tapes and the math.
set(optimised "^(autodiff_(every_op|gathers|grad|structure)|cpu_[^o].*|math_.*|ops_floating|expr_(elementwise|.*layouts|reductions)")
string(APPEND optimised "|factorisations_float|linalg_(det|residual)|products_types|runtime_environment|vulkan_limits)$")

function(add_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE vkx_test_support)
  if(name MATCHES ${optimised})
    target_precompile_headers(${name} REUSE_FROM vkx_optimised_header)
    return()
  endif()
  target_compile_options(${name} PRIVATE -O0)
  if(NOT name MATCHES "^(factorisations_lapack|ops_reference|vulkan_validation)$")  # these set macros before they include vkx
    target_precompile_headers(${name} REUSE_FROM vkx_plain_header)
  endif()
endfunction()

# Each <folder>/<name>_test.cpp is the program and the test <folder>_<name>.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" name ${source})
  add_test_program(${name} ${source})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_library(vkx_shared_lu STATIC support/shared_lu.cpp)
target_link_libraries(vkx_shared_lu PRIVATE vkx_test_support)
foreach(name IN ITEMS autodiff_edges expr_full_rank linalg_det linalg_gradient linalg_hessian linalg_residual vulkan_limits
    vulkan_ordering)
  target_link_libraries(${name} PRIVATE vkx_shared_lu)
endforeach()

add_library(vkx_factorisation_checks STATIC support/factorisations.cpp)
target_link_libraries(vkx_factorisation_checks PRIVATE vkx_test_support)
target_precompile_headers(vkx_factorisation_checks REUSE_FROM vkx_optimised_header)
foreach(name IN ITEMS float complex lapack)
  target_link_libraries(factorisations_${name} PRIVATE vkx_factorisation_checks)
endforeach()
target_link_libraries(factorisations_lapack PRIVATE vkx::lapack)

# Not vkx::npz and its like, which would link all of shaderc again. tests/packaging uses those.
foreach(name IN ITEMS exchange_npz exchange_lying_files exchange_streaming)
  target_link_libraries(${name} PRIVATE ${VKX_NPZ_LIBRARY})
endforeach()
add_executable(exchange_convert EXCLUDE_FROM_ALL exchange/convert.cpp)
target_link_libraries(exchange_convert PRIVATE vkx::compiled vkx::npz vkx::safetensors)
target_compile_options(exchange_convert PRIVATE -O0)
target_include_directories(exchange_eigen SYSTEM PRIVATE ${VKX_EIGEN_INCLUDE_DIR})

target_link_libraries(vulkan_validation PRIVATE vkx::detail_vulkan)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(linalg_residual PRIVATE Eigen3::Eigen)

# The same programs again, as a discrete GPU would run them. tools/check-drivers runs them all as a minimal one.
foreach(name IN ITEMS codegen_passes codegen_rows products_matmul expr_tensor expr_assign expr_layouts expr_indexing sparse_tensor runtime_threads io_npy
    exchange_streaming vulkan_limits vulkan_ordering)
  add_test(NAME ${name}_staging COMMAND ${name})
  set_tests_properties(${name}_staging PROPERTIES ENVIRONMENT "VKX_TEST_MODE=staging;VKX_TEST_WITHOUT_CPU=1")
endforeach()

set_property(TEST runtime_threads runtime_threads_staging vulkan_ordering vulkan_ordering_staging vulkan_faults APPEND
  PROPERTY ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/others_leaks.txt)

# As an application builds it: header-only, with a main of its own.
add_executable(vulkan_interop vulkan/interop.cpp)
target_link_libraries(vulkan_interop PRIVATE vkx::vkx doctest::doctest)
target_include_directories(vulkan_interop PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(vulkan_interop PRIVATE -O0)
add_test(NAME vulkan_interop COMMAND vulkan_interop)

add_test_program(runtime_environment runtime/environment.cpp)
function(add_environment_test name case)
  add_test(NAME runtime_${name} COMMAND runtime_environment --test-case=${case})
  set_tests_properties(runtime_${name} PROPERTIES ENVIRONMENT "VKX_DEVICE=;${ARGN}" FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()
# A file that is no library ends the search for the loader. Mesa's AMD driver finds no GPU where there is none.
foreach(library IN ITEMS libvulkan.so libvulkan.so.1)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/no-loader/${library} "")
endforeach()
set(drivers /usr/share/vulkan/icd.d)
add_environment_test(no_loader without_vulkan LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/no-loader)
add_environment_test(no_driver without_vulkan VK_DRIVER_FILES=${CMAKE_CURRENT_BINARY_DIR}/no-driver.json)
if(NOT EXISTS /sys/module/amdgpu)
  add_environment_test(no_gpu without_vulkan VK_DRIVER_FILES=${drivers}/radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json)
endif()
add_environment_test(software_driver software_driver VK_DRIVER_FILES=${drivers}/lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json)
add_environment_test(named_device named_device)
add_environment_test(exit exit_with_work_in_flight)
add_environment_test(exit_from_another_thread exit_while_another_thread_has_work_in_flight)
add_environment_test(fork fork OMP_NUM_THREADS=2)
add_environment_test(endurance endurance)
add_environment_test(huge more_than_2^31_elements)
add_test(NAME runtime_profile COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:runtime_environment>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime/profile.cmake)
add_subdirectory(misuse)

add_test(NAME cpu_hint
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -I${PROJECT_SOURCE_DIR}/include -S -o - ${CMAKE_CURRENT_SOURCE_DIR}/cpu/hint.cpp)
set_tests_properties(cpu_hint PROPERTIES PASS_REGULAR_EXPRESSION "\t(prefetch|prfm)")

# Math over lanes is fast only inside a flattened function, and nothing else would notice one that is not.
if(CMAKE_CXX_FLAGS MATCHES "-O[23]")
  add_test(NAME cpu_inlined COMMAND ${CMAKE_NM} --demangle --defined-only
    $<TARGET_FILE:linalg_det> $<TARGET_FILE:math_accuracy> $<TARGET_FILE:autodiff_every_op> $<TARGET_FILE:cpu_rows>
    $<TARGET_FILE:products_types>)
  set_tests_properties(cpu_inlined PROPERTIES PASS_REGULAR_EXPRESSION "::cpu_loop<" FAIL_REGULAR_EXPRESSION
    "simd_family<[0-9]+>::(apply|load|store)|::reg::[a-z_]+[<(]|::(polynomial|less_product|run_formula)<[^\n]*simd_family")
endif()

# The manual's snippets, as one test.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT manual.cpp DEPENDS ${pages} manual.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=manual.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
add_test_program(manual manual.cpp)
target_link_libraries(manual PRIVATE ${VKX_NPZ_LIBRARY} Eigen3::Eigen)
add_test(NAME manual COMMAND manual)

# The long ones start first, so that no core is left idle at the end.
set_tests_properties(autodiff_wide_ops autodiff_every_op expr_differential linalg_residual math_accuracy math_complex
  vulkan_limits vulkan_limits_staging PROPERTIES COST 10)
