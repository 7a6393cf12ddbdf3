# Programs and plugins as users built them against version 0.1.0, whose headers are in include/. Never edit those.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/release)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/release)
include_directories(SYSTEM include)
add_compile_options(-O0)

add_library(released_c MODULE c_plugin.c)
add_library(released_sdk MODULE sdk_stage.cpp custom_kernel.cpp format.cpp)
set_target_properties(released_sdk PROPERTIES UNITY_BUILD ON)
target_link_options(released_sdk PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/sdk/plugin.map)
if(CUDAToolkit_FOUND)
  target_link_libraries(released_sdk PRIVATE CUDA::cudart_static)
  target_compile_definitions(released_sdk PRIVATE WITH_CUDA)
endif()

# The program is linked to a stand-in with the released library's name and symbols, and run with today's library.
file(STRINGS symbols.txt symbols)
list(TRANSFORM symbols REPLACE ".+" "void \\0(void) {}\n")
list(JOIN symbols "" source)
file(CONFIGURE OUTPUT stand_in.c CONTENT "${source}")
add_library(released_stand_in SHARED ${CMAKE_CURRENT_BINARY_DIR}/stand_in.c)
set_target_properties(released_stand_in PROPERTIES OUTPUT_NAME wavefuse LIBRARY_OUTPUT_DIRECTORY stand_in)

add_executable(released_program program.cpp)
target_link_libraries(released_program PRIVATE released_stand_in)
set_target_properties(released_program PROPERTIES SKIP_BUILD_RPATH ON)
