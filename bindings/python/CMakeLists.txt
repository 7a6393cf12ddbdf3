if(NOT WAVEFUSE_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# In the build folder the package is build/python/wavefuse. A wheel holds a whole installed copy inside the package.
set(package ${PROJECT_BINARY_DIR}/python/wavefuse)
nanobind_add_module(wavefuse_python STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(wavefuse_python PRIVATE wavefuse)
set_target_properties(wavefuse_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH "$ORIGIN/lib")
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS wavefuse/*.py*)
foreach(file IN LISTS files)
  configure_file(${file} ${package} COPYONLY)
endforeach()

get_property(plugins GLOBAL PROPERTY WAVEFUSE_BUILTIN_PLUGINS)
add_custom_command(
  OUTPUT ${package}/stages.pyi
  COMMAND ${CMAKE_COMMAND} -E env --unset=WAVEFUSE_PLUGIN_PATH ${Python_EXECUTABLE} ${package}/_declarations.py
          ${package}/stages.pyi
  DEPENDS wavefuse_python ${plugins} ${package}/_declarations.py)
add_custom_target(wavefuse_stubs ALL DEPENDS ${package}/stages.pyi)
if(SKBUILD)
  install(TARGETS wavefuse_python LIBRARY DESTINATION .)
  install(FILES ${package}/stages.pyi DESTINATION .)
  file(GLOB licences ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${licences} DESTINATION share/doc/wavefuse/notices RENAME nanobind)
endif()
