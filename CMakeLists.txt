cmake_minimum_required(VERSION 3.25)
project(wavefuse VERSION 0.1.0 LANGUAGES C CXX)

option(WAVEFUSE_TESTS "Build the tests" ON)
option(WAVEFUSE_CUDA "Build the CUDA back end if a CUDA Toolkit is found" ON)
option(WAVEFUSE_MEX "Build the MEX file if Octave is found" ON)
option(WAVEFUSE_PYTHON "Build the Python package, which needs nanobind" OFF)
option(WAVEFUSE_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/targets.cmake)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

wavefuse_add_folders(core)
wavefuse_add_folders(plugins)
wavefuse_add_folders(tools)
wavefuse_add_folders(bindings)
include(cmake/install.cmake)

if(WAVEFUSE_TESTS)
  enable_testing()
  find_package(doctest REQUIRED)
  wavefuse_add_folders(tests)
endif()
