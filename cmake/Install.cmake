# The libraries, the headers, the files that find them, and the .deb. All may be moved as a whole.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ringscan)
install(TARGETS ringscan ringscan_static EXPORT ringscan
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ringscan TYPE INCLUDE)
install(EXPORT ringscan NAMESPACE ringscan:: FILE ringscanConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(ringscanConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ringscanConfigVersion.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE prefix_to_include)
list(JOIN RINGSCAN_LINK_FLAGS " " private_flags)
configure_file(cmake/ringscan.pc.in ringscan.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ringscan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "ringscan developers")
  set(CPACK_PACKAGE_DESCRIPTION "The shared and static library, its headers, and scan-bench.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
