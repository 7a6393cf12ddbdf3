# Installing, and the CMake package. The build folder is laid out like an installed copy, and the
# code finds lib/wavefuse from its own place, so either can be moved.

get_property(plugins GLOBAL PROPERTY WAVEFUSE_BUILTIN_PLUGINS)
set(backends wavefuse_cpu wavefuse_fft)
if(TARGET wavefuse_cuda)
  list(APPEND backends wavefuse_cuda)
  install(TARGETS wavefuse_cuda LIBRARY DESTINATION lib/wavefuse COMPONENT cuda)
endif()
if(TARGET wavefuse_mpi)
  list(APPEND backends wavefuse_mpi)
  install(TARGETS wavefuse_mpi LIBRARY DESTINATION lib/wavefuse COMPONENT mpi)
endif()

# Everything that is installed, and no test, example or benchmark.
add_custom_target(wavefuse_product)
add_dependencies(wavefuse_product wavefuse wavefuse_cli ${backends} ${plugins})

# People run the build folder's copy. CMake would pad its search paths for the install with an empty entry, which the
# loader takes for the current folder.
if(NOT SKBUILD)
  foreach(target IN ITEMS wavefuse wavefuse_cli wavefuse_view ${backends} ${plugins})
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    endif()
  endforeach()
endif()

set_target_properties(wavefuse_abi PROPERTIES EXPORT_NAME abi)
install(TARGETS wavefuse wavefuse_sdk wavefuse_abi EXPORT wavefuse LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS wavefuse_cli RUNTIME DESTINATION bin)
install(TARGETS wavefuse_cpu wavefuse_fft LIBRARY DESTINATION lib/wavefuse)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/wavefuse/plugins)
install(DIRECTORY core/abi/wavefuse core/sdk/wavefuse core/api/wavefuse DESTINATION include)
install(DIRECTORY configs DESTINATION share/wavefuse)
install(DIRECTORY docs DESTINATION share/doc/wavefuse)
install(FILES README.md LICENSE DESTINATION share/doc/wavefuse)

# The notices of the libraries whose headers are compiled in, where the system keeps them as Debian does.
set(compiled_in libboost-dev libcli11-dev libfmt-dev libyaml-cpp-dev nlohmann-json3-dev)
list(APPEND compiled_in $<IF:$<BOOL:${WAVEFUSE_GPL}>,libfftw3-dev,libkissfft-dev>)
foreach(package IN LISTS compiled_in)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/wavefuse/notices RENAME ${package} OPTIONAL)
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(wavefuse-config-version.cmake COMPATIBILITY SameMajorVersion)
set(package_files cmake/wavefuse-config.cmake core/sdk/wavefuse_plugin.cmake core/sdk/plugin.map)
foreach(file IN LISTS package_files)
  configure_file(${file} ${PROJECT_BINARY_DIR} COPYONLY)
endforeach()
export(EXPORT wavefuse NAMESPACE wavefuse:: FILE wavefuse-targets.cmake)
install(FILES ${package_files} ${PROJECT_BINARY_DIR}/wavefuse-config-version.cmake DESTINATION lib/cmake/wavefuse)
install(EXPORT wavefuse NAMESPACE wavefuse:: FILE wavefuse-targets.cmake DESTINATION lib/cmake/wavefuse)
