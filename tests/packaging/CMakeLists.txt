# A user's project. It finds an installed vkx, or fetches it if VKX_GIT_URL is set.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(VKX_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(vkx GIT_REPOSITORY ${VKX_GIT_URL} GIT_TAG ${VKX_GIT_TAG})
  FetchContent_MakeAvailable(vkx)
else()
  find_package(vkx 0.1 REQUIRED)
endif()
if(TARGET vkx_test_support)
  message(FATAL_ERROR "vkx brought its tests along")
endif()

enable_testing()
foreach(target IN ITEMS vkx cpu compiled)
  add_executable(with_${target} main.cpp scale.cpp)
  target_link_libraries(with_${target} PRIVATE vkx::${target})
  target_compile_definitions(with_${target} PRIVATE USES_${target})
  add_test(NAME with_${target} COMMAND with_${target})
endforeach()

add_executable(debug_containers debug_containers.cpp)
target_link_libraries(debug_containers PRIVATE vkx::compiled)
target_compile_definitions(debug_containers PRIVATE _GLIBCXX_DEBUG)
add_test(NAME debug_containers COMMAND debug_containers)

# Only g++ merges static variables across modules that are opened apart.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  foreach(module IN ITEMS first second)
    add_library(${module} MODULE plugin.cpp)
    target_link_libraries(${module} PRIVATE vkx::compiled)
  endforeach()
  add_executable(host host.cpp)
  target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
  add_test(NAME modules COMMAND host $<TARGET_FILE:first> $<TARGET_FILE:second>)
endif()

# The two files then disagree on the SIMD width, as files in real programs do.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(scale.cpp PROPERTIES COMPILE_OPTIONS -march=native)
endif()
