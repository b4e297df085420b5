# The tests for another compiler or platform. tools/check-platforms configures this, with:
#   TESTS          a regular expression for the tests to build, and LEFT_OUT one for those not to
#   PRELUDE        a header that comes first in every file
#   HEADERS        a folder with doctest's, Vulkan's and shaderc's headers
#   RUNS_VULKAN    whether there is a shaderc to link. If not, the back end is only compiled.
#   JUDGE          this machine's build of tools/accuracy/judge.cpp
cmake_minimum_required(VERSION 3.21)
project(platforms CXX)
set(CMAKE_CXX_STANDARD 20 CACHE STRING "")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../)
include(${root}cmake/vkx-dependencies.cmake)
enable_testing()

include_directories(${root} ${root}include)
include_directories(SYSTEM ${HEADERS})
link_libraries(vkx::detail_threads)
add_compile_definitions(VKX_COMPILED VKX_COMPILED_ALIKE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
add_compile_options(-Wall -Wextra -Wshadow)
if(PRELUDE)
  add_compile_options("$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,support>>:SHELL:-include ${PRELUDE}>")
endif()

add_library(library STATIC whole.cpp)
target_compile_options(library PRIVATE -Werror)
add_library(support OBJECT ${root}tests/support/main.cpp)
target_link_libraries(support PUBLIC library)
if(RUNS_VULKAN)
  target_sources(support PRIVATE ${root}tests/support/strict_limits.cpp ${root}tests/support/strict_memory.cpp)
  target_link_libraries(library PUBLIC vkx::detail_vulkan)
else()
  target_compile_definitions(library PUBLIC VKX_NO_VULKAN)
  add_library(with_vulkan OBJECT whole.cpp)
  target_compile_options(with_vulkan PRIVATE -Werror)
endif()

# The optimiser sees every op here, and the loops below. The other tests are quicker without it.
add_executable(candidate ${root}tools/accuracy/candidate.cpp ${root}tools/accuracy/wide_kernels.cpp)
set_source_files_properties(${root}tools/accuracy/wide_kernels.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(candidate PRIVATE library)
foreach(target IN ITEMS library candidate)  # a prelude may include doctest
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_DISABLE)
endforeach()
add_test(NAME accuracy COMMAND ${JUDGE} values "${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:candidate>")
set(optimised "^(cpu_(rows|transpose|gather)|expr_layouts|linalg_det|ops_types|products_types)$")

file(GLOB sources RELATIVE ${root}tests ${root}tests/*/*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" name ${source})
  if(name MATCHES "${TESTS}" AND NOT name MATCHES "${LEFT_OUT}")
    add_executable(${name} ${root}tests/${source})
    target_link_libraries(${name} PRIVATE support)
    file(STRINGS ${root}tests/${source} helpers REGEX "support/(shared_lu|factorisations).hpp")
    list(TRANSFORM helpers REPLACE ".*/(.*).hpp.*" "\\1")
    target_link_libraries(${name} PRIVATE ${helpers})
    if(name MATCHES ${optimised})
      target_compile_options(${name} PRIVATE -O2)
    endif()
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

foreach(helper IN ITEMS shared_lu factorisations)
  add_library(${helper} STATIC EXCLUDE_FROM_ALL ${root}tests/support/${helper}.cpp)
  target_link_libraries(${helper} PRIVATE library)
endforeach()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_test(NAME vectorised COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/vectorised.cmake)
endif()
