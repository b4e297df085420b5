# Made to be copied, with the script beside it, to a machine that has only a driver and the loader. So it takes
# the headers without OpenMP, links the C++ library in, and ignores the instruction set of this machine.
add_executable(vkx_gpu_bench EXCLUDE_FROM_ALL main.cpp implementation.cpp)
target_link_libraries(vkx_gpu_bench PRIVATE vkx::detail_vulkan Threads::Threads)
target_include_directories(vkx_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(vkx_gpu_bench PRIVATE VKX_COMPILED NDEBUG)
target_compile_options(vkx_gpu_bench PRIVATE -O2 $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)
target_link_options(vkx_gpu_bench PRIVATE $<$<PLATFORM_ID:Linux>:-static-libstdc++ -static-libgcc>)
configure_file(torch_peer.py torch_peer.py COPYONLY)
