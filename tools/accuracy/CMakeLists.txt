find_library(MPFR_LIBRARY mpfr REQUIRED)

# What the tool shares with the quick sample among the tests.
add_library(vkx_accuracy STATIC claim.cpp measure.cpp report.cpp samples.cpp sloppy_kernels.cpp wide_kernels.cpp)
target_link_libraries(vkx_accuracy PUBLIC vkx_headers ${MPFR_LIBRARY})
target_include_directories(vkx_accuracy PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(vkx_accuracy PUBLIC VKX_COMPILED)
target_link_libraries(math_accuracy PRIVATE vkx_accuracy)
target_link_libraries(math_exact_results PRIVATE vkx_accuracy)
# These take longer to optimise than the quick sample takes to run them.
set_source_files_properties(measure.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(sloppy_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-inline")

add_executable(accuracy_judge judge.cpp)
target_link_libraries(accuracy_judge PRIVATE vkx_accuracy vkx::compiled)
target_compile_options(accuracy_judge PRIVATE -O0)

find_library(MPC_LIBRARY mpc REQUIRED)
add_library(vkx_complex_accuracy STATIC complex.cpp complex_kernels.cpp complex_oracle.cpp)
target_link_libraries(vkx_complex_accuracy PUBLIC ${MPC_LIBRARY} vkx_accuracy)
target_link_libraries(math_complex PRIVATE vkx_complex_accuracy)

add_executable(accuracy EXCLUDE_FROM_ALL main.cpp short_kernels.cpp sweep.cpp)
target_link_libraries(accuracy PRIVATE vkx_complex_accuracy vkx::compiled)

# The sweep is faster with glibc's vector functions, which are complete from 2.35 on.
include(CheckLibraryExists)
check_library_exists(mvec _ZGVbN2v_erfc "" VKX_HAS_LIBMVEC)
if(VKX_HAS_LIBMVEC AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_link_libraries(accuracy PRIVATE mvec)
  set_source_files_properties(sweep.cpp PROPERTIES
    COMPILE_DEFINITIONS ACCURACY_USES_LIBMVEC COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
endif()
