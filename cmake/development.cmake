# Settings shared by the tests, examples, tools and benchmarks. None of them reaches a user's build.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
find_package(doctest REQUIRED)

if(NOT TARGET vkx::compiled)
  message(FATAL_ERROR "The tests need Vulkan: ${vkx_vulkan_problem}. Run tools/setup, or set BUILD_TESTING=OFF.")
endif()
