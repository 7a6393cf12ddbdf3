# tools/fuzz builds this. Any other build only compiles it.
add_library(fuzz_targets OBJECT fuzzer.cpp live.cpp)
find_package(nlohmann_json REQUIRED)
target_include_directories(fuzz_targets PRIVATE .. ${PROJECT_SOURCE_DIR}/plugins ${PROJECT_SOURCE_DIR}/tools
                                                ${PROJECT_SOURCE_DIR}/core/api)
target_link_libraries(fuzz_targets PUBLIC wavefuse_stream nlohmann_json::nlohmann_json)
if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES ENABLE_EXPORTS ON)
  get_property(plugins GLOBAL PROPERTY WAVEFUSE_BUILTIN_PLUGINS)
  list(FILTER plugins INCLUDE REGEX "npy|text|sigmf|stages")
  add_dependencies(fuzzer ${plugins})
  # Clang leaves the sanitizers' symbols to the program.
  foreach(plugin IN LISTS plugins)
    target_link_options(${plugin} PRIVATE LINKER:-z,undefs)
  endforeach()
endif()
