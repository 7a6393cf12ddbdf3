# One function for each kind of target. A folder is one target, made of every source file in it.

# Adds each folder under PARENT that has a CMakeLists.txt.
function(wavefuse_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# An internal library. Its headers are included as "folder/file.hpp".
function(wavefuse_core_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/core)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A back end, which the runtime loads from lib/wavefuse. After its libraries, SOURCES may choose among the files.
function(wavefuse_backend_module name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  if(NOT given_SOURCES)
    file(GLOB given_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(${name} MODULE ${given_SOURCES})
  target_link_libraries(${name} PRIVATE ${given_UNPARSED_ARGUMENTS})
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/plan/backend.map)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wavefuse)
endfunction()

# Adds steps/*.cpp to a target, and lists their names in the header LIST, as lines of WAVEFUSE_STEP(name).
function(wavefuse_add_steps target list)
  file(GLOB sources CONFIGURE_DEPENDS steps/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  list(TRANSFORM sources REPLACE ".*/(.*)\\.cpp" "WAVEFUSE_STEP(\\1)\n" OUTPUT_VARIABLE lines)
  string(JOIN "" lines ${lines})
  file(CONFIGURE OUTPUT ${list} CONTENT "@lines@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# A doctest program.
function(wavefuse_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE wavefuse_test_main ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
endfunction()
