# Settings shared by the tests, examples, tools and benchmarks. None of them reaches a user's build.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
find_package(doctest REQUIRED)

if(NOT TARGET vkx::compiled)
  message(FATAL_ERROR "The tests need Vulkan: ${vkx_vulkan_problem}. Run tools/setup, or set BUILD_TESTING=OFF.")
endif()

# It links a program with shaderc in a fifth of the usual linker's time.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold VKX_HAS_MOLD)
if(VKX_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# With more room, g++ collects its garbage seldom or never.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)

# Makes `name` a precompiled `header`, for targets that link the same libraries and have the same options.
function(add_precompiled_header name header)
  file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp)
  target_precompile_headers(${name} PRIVATE ${header})
endfunction()
