# Finds what vkx needs. The build and the installed package both include this, so that an installed vkx
# holds no path from the machine that built it.
#
# Defines vkx::detail_threads, either vkx::detail_vulkan or the variable vkx_vulkan_problem, and vkx::lapack if there
# is a LAPACK.
if(TARGET vkx::detail_threads)
  return()
endif()

find_package(Threads REQUIRED)
find_package(OpenMP QUIET COMPONENTS CXX)
add_library(vkx::detail_threads INTERFACE IMPORTED GLOBAL)
target_link_libraries(vkx::detail_threads INTERFACE Threads::Threads $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

find_library(VKX_LAPACK_LIBRARY NAMES openblas lapack)
if(VKX_LAPACK_LIBRARY)
  add_library(vkx::lapack INTERFACE IMPORTED GLOBAL)
  target_compile_definitions(vkx::lapack INTERFACE VKX_LAPACK)
  target_link_libraries(vkx::lapack INTERFACE ${VKX_LAPACK_LIBRARY})
endif()

find_path(VKX_VULKAN_INCLUDE_DIR vulkan/vulkan.hpp HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
find_path(VKX_SHADERC_INCLUDE_DIR shaderc/shaderc.hpp HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
if(NOT VKX_VULKAN_INCLUDE_DIR OR NOT VKX_SHADERC_INCLUDE_DIR)
  set(vkx_vulkan_problem "vulkan/vulkan.hpp or shaderc/shaderc.hpp was not found")
  return()
endif()

# Systems package shaderc differently, and some of their libraries do not link, so each way is tried.
function(vkx_try_shaderc)
  if(VKX_SHADERC_LIBRARIES)
    return()
  endif()
  set(libraries "")
  foreach(name IN LISTS ARGN)
    unset(library)
    find_library(library ${name} HINTS ENV VULKAN_SDK PATH_SUFFIXES lib NO_CACHE)
    if(NOT library)
      return()
    endif()
    list(APPEND libraries ${library})
  endforeach()
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/vkx-shaderc-probe)
  file(WRITE ${probe}/main.cpp
    "#include <shaderc/shaderc.h>\nint main() { return shaderc_compiler_initialize() == nullptr; }\n")
  try_compile(links ${probe}/build ${probe}/main.cpp
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${VKX_SHADERC_INCLUDE_DIR}" LINK_LIBRARIES ${libraries} Threads::Threads)
  if(links)
    set(VKX_SHADERC_LIBRARIES ${libraries} CACHE STRING "The libraries that provide shaderc" FORCE)
  endif()
  unset(links CACHE)
endfunction()

vkx_try_shaderc(shaderc_combined)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT VKX_SHADERC_LIBRARIES)
  pkg_check_modules(vkx_glslang QUIET shaderc_combined glslang spirv SPIRV-Tools)
  if(vkx_glslang_FOUND)
    vkx_try_shaderc(${vkx_glslang_LIBRARIES})
  endif()
endif()
vkx_try_shaderc(shaderc_shared)
vkx_try_shaderc(shaderc)
if(NOT VKX_SHADERC_LIBRARIES)
  set(vkx_vulkan_problem "no shaderc library links (Debian needs libshaderc-dev, glslang-dev, spirv-tools and pkg-config)")
  return()
endif()

add_library(vkx::detail_vulkan INTERFACE IMPORTED GLOBAL)
target_include_directories(vkx::detail_vulkan INTERFACE ${VKX_VULKAN_INCLUDE_DIR} ${VKX_SHADERC_INCLUDE_DIR})
target_link_libraries(vkx::detail_vulkan INTERFACE ${VKX_SHADERC_LIBRARIES} ${CMAKE_DL_LIBS})
