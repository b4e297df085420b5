# A shared library, so that each test links in a moment rather than against all of shaderc.
add_library(vkx_test_support SHARED support/main.cpp)
target_link_libraries(vkx_test_support PUBLIC vkx_headers doctest::doctest PRIVATE vkx::compiled)
target_include_directories(vkx_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(vkx_test_support PUBLIC VKX_COMPILED DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Each <folder>/<name>_test.cpp is the program and the test <folder>_<name>.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE vkx_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
