add_executable(vkx_kernels EXCLUDE_FROM_ALL catalogue.cpp compile_only.cpp main.cpp)
target_link_libraries(vkx_kernels PRIVATE vkx::compiled)
target_include_directories(vkx_kernels PRIVATE ${PROJECT_SOURCE_DIR} ${VKX_VULKAN_INCLUDE_DIR})
target_compile_options(vkx_kernels PRIVATE -O0)  # none of its CPU loops runs
