# Installing, the CMake package and the Debian packages. The build folder is laid out like an installed copy, and the
# code finds lib/wavefuse from its own place, so either can be moved.

get_property(plugins GLOBAL PROPERTY WAVEFUSE_BUILTIN_PLUGINS)
set(backends wavefuse_cpu)
if(TARGET wavefuse_cuda)
  list(APPEND backends wavefuse_cuda)
  set_target_properties(wavefuse_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS wavefuse_cuda LIBRARY DESTINATION lib/wavefuse COMPONENT cuda)
endif()

# Everything that is installed, and no test, example or benchmark.
add_custom_target(wavefuse_product)
add_dependencies(wavefuse_product wavefuse wavefuse_cli ${backends} ${plugins})

set_target_properties(wavefuse_abi PROPERTIES EXPORT_NAME abi)
install(TARGETS wavefuse wavefuse_sdk wavefuse_abi EXPORT wavefuse LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS wavefuse_cli RUNTIME DESTINATION bin)
install(TARGETS wavefuse_cpu LIBRARY DESTINATION lib/wavefuse)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/wavefuse/plugins)
install(DIRECTORY core/abi/wavefuse core/sdk/wavefuse core/api/wavefuse DESTINATION include)
install(DIRECTORY configs DESTINATION share/wavefuse)
install(DIRECTORY docs DESTINATION share/doc/wavefuse)
install(FILES README.md LICENSE DESTINATION share/doc/wavefuse)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(wavefuse-config-version.cmake COMPATIBILITY SameMajorVersion)
set(package_files cmake/wavefuse-config.cmake core/sdk/wavefuse_plugin.cmake core/sdk/plugin.map)
foreach(file IN LISTS package_files)
  configure_file(${file} ${PROJECT_BINARY_DIR} COPYONLY)
endforeach()
export(EXPORT wavefuse NAMESPACE wavefuse:: FILE wavefuse-targets.cmake)
install(FILES ${package_files} ${PROJECT_BINARY_DIR}/wavefuse-config-version.cmake DESTINATION lib/cmake/wavefuse)
install(EXPORT wavefuse NAMESPACE wavefuse:: FILE wavefuse-targets.cmake DESTINATION lib/cmake/wavefuse)

# The CUDA back end is a package of its own, so that the main one does not depend on the CUDA libraries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavefuse authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Signal-processing pipelines, fused into few GPU kernels")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME wavefuse)
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "wavefuse (= ${PROJECT_VERSION})")
include(CPack)
