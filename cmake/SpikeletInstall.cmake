include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Spikelet)
get_target_property(SPIKELET_LINKED spikelet LINK_LIBRARIES)
configure_package_config_file(cmake/SpikeletConfig.cmake.in SpikeletConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(SpikeletConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS spikelet EXPORT SpikeletTargets)
install(EXPORT SpikeletTargets NAMESPACE Spikelet:: DESTINATION ${package_dir})
install(DIRECTORY include/spikelet ${PROJECT_BINARY_DIR}/include/spikelet TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES
  ${PROJECT_BINARY_DIR}/SpikeletConfig.cmake
  ${PROJECT_BINARY_DIR}/SpikeletConfigVersion.cmake
  cmake/SpikeletFindLibrary.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME Spikelet-${PROJECT_VERSION}-${SPIKELET_BACKEND})
  include(CPack)
endif()
