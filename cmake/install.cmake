# The package that find_package(vkx) finds.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/vkx)

install(DIRECTORY include/vkx DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS vkx_headers vkx_cpu vkx_pch EXPORT vkx-cpu-targets)
install(EXPORT vkx-cpu-targets NAMESPACE vkx:: DESTINATION ${package_dir})
if(TARGET vkx)
  install(TARGETS vkx vkx_compiled EXPORT vkx-vulkan-targets)
  install(EXPORT vkx-vulkan-targets NAMESPACE vkx:: DESTINATION ${package_dir})
endif()

write_basic_package_version_file(vkx-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/vkx-config.cmake cmake/vkx-dependencies.cmake cmake/vkx-optional.cmake
  ${PROJECT_BINARY_DIR}/vkx-config-version.cmake DESTINATION ${package_dir})
