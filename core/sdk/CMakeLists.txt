add_library(wavefuse_sdk INTERFACE)
add_library(wavefuse::sdk ALIAS wavefuse_sdk)
set_target_properties(wavefuse_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(wavefuse_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(wavefuse_sdk INTERFACE wavefuse_abi)
target_compile_features(wavefuse_sdk INTERFACE cxx_std_20)

include(wavefuse_plugin.cmake)

# The built-in stages, or a family of formats: every source file in its folder, compiled as one, and linked to ARGN.
function(wavefuse_builtin_plugin family)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  set(target wavefuse_${family})
  wavefuse_add_plugin(${target} ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
  target_link_libraries(${target} PRIVATE ${ARGN})
  # These describe work or wait for files, so a quick build matters more than their own speed.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wavefuse/plugins)
  set_property(GLOBAL APPEND PROPERTY WAVEFUSE_BUILTIN_PLUGINS ${target})
endfunction()

# The same for a family that needs the pkg-config modules in ARGN. It is left out if one is missing.
function(wavefuse_optional_plugin family)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(${family} QUIET IMPORTED_TARGET ${ARGN})
  endif()
  if(${family}_FOUND)
    wavefuse_builtin_plugin(${family} PkgConfig::${family})
  else()
    message(STATUS "Leaving out the plugin ${family}, which needs pkg-config and: ${ARGN}")
  endif()
endfunction()
