if(NOT WAVEFUSE_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# In the build folder the package is build/python/wavefuse. A wheel holds a whole installed copy inside the package.
set(package ${PROJECT_BINARY_DIR}/python/wavefuse)
nanobind_add_module(wavefuse_python NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(wavefuse_python PRIVATE wavefuse)
set_target_properties(wavefuse_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH "$ORIGIN/lib")
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS wavefuse/*.py*)
foreach(file IN LISTS files)
  configure_file(${file} ${package} COPYONLY)
endforeach()
if(SKBUILD)
  install(TARGETS wavefuse_python LIBRARY DESTINATION .)
endif()
