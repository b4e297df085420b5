# It needs nothing that the tests need, so that a user can build it alone.
add_executable(vkx_info EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(vkx_info PRIVATE vkx::compiled)
target_compile_options(vkx_info PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O2>)
target_compile_definitions(vkx_info PRIVATE VKX_INFO_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
