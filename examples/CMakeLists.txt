# Each example is a whole doctest program, which also builds alone. Here they share one copy of doctest's own
# code and one precompiled header, which would otherwise be most of their compile time.
file(CONFIGURE OUTPUT doctest.cpp CONTENT "#define DOCTEST_CONFIG_IMPLEMENT\n#include <doctest/doctest.h>\n")
file(CONFIGURE OUTPUT main.cpp CONTENT
  "#include <doctest/doctest.h>\nint main(int count, char** words) { return doctest::Context(count, words).run(); }\n")
add_library(vkx_example_support STATIC ${CMAKE_CURRENT_BINARY_DIR}/doctest.cpp ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
target_link_libraries(vkx_example_support PUBLIC doctest::doctest INTERFACE vkx::compiled)
target_compile_definitions(vkx_example_support INTERFACE DOCTEST_LIBRARY_IMPLEMENTATION)
target_compile_options(vkx_example_support PRIVATE -O0)
add_precompiled_header(vkx_example_header <vkx/vkx.hpp>)
target_link_libraries(vkx_example_header PRIVATE vkx_example_support)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE vkx_example_support)
  target_precompile_headers(${name} REUSE_FROM vkx_example_header)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_example(${name})
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)" ENVIRONMENT
    "VKX_CACHE_DIR=${PROJECT_BINARY_DIR}/shader-cache;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
endforeach()
target_include_directories(tone_map PRIVATE ${VKX_VULKAN_INCLUDE_DIR})
add_subdirectory(mpi)
