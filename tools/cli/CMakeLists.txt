# A client of the public interface, like any other program.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavefuse_cli ${sources})
target_link_libraries(wavefuse_cli PRIVATE wavefuse fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# The commands are compiled as one, since each would spend most of its time on the JSON library.
set_target_properties(wavefuse_cli PROPERTIES OUTPUT_NAME wavefuse UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                              INSTALL_RPATH "$ORIGIN/../lib")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Nothing here is hot, and these two libraries take twice as long to compile with full optimisation.
target_compile_options(wavefuse_cli PRIVATE -Og)

# The files that `new-plugin` writes, as string literals.
file(GLOB templates CONFIGURE_DEPENDS template/*.in)
set(literals "")
foreach(file IN LISTS templates)
  file(READ ${file} text)
  cmake_path(GET file STEM LAST_ONLY name)
  string(APPEND literals "TemplateFile{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT plugin_template.inc CONTENT "@literals@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
target_include_directories(wavefuse_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(view)
