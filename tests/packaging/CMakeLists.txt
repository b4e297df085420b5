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

add_executable(with_pch main.cpp scale.cpp)
target_link_libraries(with_pch PRIVATE vkx::compiled vkx::pch)
target_compile_definitions(with_pch PRIVATE USES_pch)
target_compile_options(with_pch PRIVATE -Werror=invalid-pch)
add_test(NAME with_pch COMMAND with_pch)

# What follows does not depend on where vkx came from.
if(VKX_GIT_URL)
  set_target_properties(with_vkx with_cpu with_compiled PROPERTIES UNITY_BUILD ON)  # it parses vkx just once
  return()
endif()

add_executable(exchange exchange.cpp)
target_link_libraries(exchange PRIVATE vkx::compiled vkx::npz vkx::safetensors vkx::dlpack vkx::eigen)
add_test(NAME exchange COMMAND exchange ${vkx_VERSION})

add_executable(debug_containers debug_containers.cpp)
target_link_libraries(debug_containers PRIVATE vkx::compiled)
target_compile_definitions(debug_containers PRIVATE _GLIBCXX_DEBUG)
add_test(NAME debug_containers COMMAND debug_containers)

add_executable(without_vulkan without_vulkan.cpp)
target_link_libraries(without_vulkan PRIVATE vkx::compiled)
target_compile_definitions(without_vulkan PRIVATE VKX_NO_VULKAN)
add_test(NAME without_vulkan COMMAND without_vulkan)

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

# Files then disagree on the instruction set, as in real programs.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(scale.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,with_pch>>:-march=native>)
  foreach(function IN ITEMS with_fma without_fma)
    add_library(${function} OBJECT kernels.cpp)
    target_link_libraries(${function} PUBLIC vkx::compiled)
    target_compile_definitions(${function} PRIVATE KERNELS_FUNCTION=${function})
    target_compile_options(${function} PRIVATE -O0)
  endforeach()
  target_compile_options(with_fma PRIVATE -march=x86-64-v3)
  add_executable(mixed_flags mixed_flags.cpp)
  target_link_libraries(mixed_flags PRIVATE with_fma without_fma)
  add_test(NAME mixed_flags COMMAND mixed_flags)
endif()
