# Each example is a doctest program, built as a user would build it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE vkx::compiled doctest::doctest)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)" ENVIRONMENT
    "VKX_CACHE_DIR=${PROJECT_BINARY_DIR}/shader-cache;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
endforeach()
target_include_directories(tone_map PRIVATE ${VKX_VULKAN_INCLUDE_DIR})
add_subdirectory(mpi)
