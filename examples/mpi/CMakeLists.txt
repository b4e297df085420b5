set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "vkx: the sharded example needs MPI, such as libopenmpi-dev")
  return()
endif()

add_example(fit_model_sharded)
target_link_libraries(fit_model_sharded PRIVATE MPI::MPI_CXX)

# Open MPI's settings keep both ranks on this machine and in shared memory, and let a container's root run them.
set(settings OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 VKX_CACHE_DIR=${PROJECT_BINARY_DIR}/shader-cache)
foreach(device IN ITEMS cpu vulkan)
  add_test(NAME example_fit_model_sharded_${device} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:fit_model_sharded>)
  set_tests_properties(example_fit_model_sharded_${device} PROPERTIES PROCESSORS 2 ENVIRONMENT "${settings};VKX_DEVICE=${device}")
endforeach()
