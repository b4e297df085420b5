add_executable(vkx_same_bits EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(vkx_same_bits PRIVATE vkx::compiled)
target_include_directories(vkx_same_bits PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(vkx_same_bits PRIVATE VKX_REPRODUCIBLE)
