if(NOT EXISTS ${PROJECT_SOURCE_DIR}/core/passes/make_plan.cpp)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavefuse_cli ${sources})
target_link_libraries(wavefuse_cli PRIVATE wavefuse_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
# The commands are compiled as one, since each would spend most of its time on the JSON library.
set_target_properties(wavefuse_cli PROPERTIES OUTPUT_NAME wavefuse UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Nothing here is hot, and these two libraries take twice as long to compile with full optimisation.
target_compile_options(wavefuse_cli PRIVATE -Og)
target_compile_definitions(wavefuse_cli PRIVATE WAVEFUSE_VERSION="${PROJECT_VERSION}")
