# Defines a target for each optional header whose library is here: vkx::npz, vkx::safetensors, vkx::dlpack, vkx::eigen.
# The build and the installed package both include this, once vkx's own targets exist.
#
# If the project already has the library's usual target, that is used. Otherwise its files are looked for, since
# find_package would define that target, and a project might be about to do so itself.
function(vkx_optional_part name usual_target header)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "LIBRARY;FOLDER" "")
  string(TOUPPER VKX_${name} prefix)
  if(TARGET vkx::${name})
    return()
  elseif(TARGET ${usual_target})
    set(libraries ${usual_target})
    set(folders "")
  else()
    find_path(${prefix}_INCLUDE_DIR ${header} PATH_SUFFIXES ${given_FOLDER})
    set(folders ${${prefix}_INCLUDE_DIR})
    set(libraries "")
    if(given_LIBRARY)
      find_library(${prefix}_LIBRARY ${given_LIBRARY})
      set(libraries ${${prefix}_LIBRARY})
    endif()
    if(NOT folders OR (given_LIBRARY AND NOT libraries))
      return()
    endif()
  endif()
  add_library(vkx::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(vkx::${name} INTERFACE ${folders})
  target_link_libraries(vkx::${name} INTERFACE ${libraries} $<IF:$<TARGET_EXISTS:vkx::vkx>,vkx::vkx,vkx::cpu>)
endfunction()

vkx_optional_part(npz libzip::zip zip.h LIBRARY zip)
vkx_optional_part(safetensors nlohmann_json::nlohmann_json nlohmann/json.hpp)
vkx_optional_part(dlpack dlpack::dlpack dlpack/dlpack.h)
vkx_optional_part(eigen Eigen3::Eigen Eigen/Core FOLDER eigen3)
