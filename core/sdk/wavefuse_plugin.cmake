# wavefuse_add_plugin(NAME SOURCES...) builds the plugin library libNAME.so, which exports only wavefuse_plugin.
# The sources may be C, C++ or CUDA. This file and plugin.map are installed side by side.
function(wavefuse_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE wavefuse::sdk)
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                                           CUDA_VISIBILITY_PRESET hidden CUDA_STANDARD 20)
  # Before 3.25.2, CMake does not know that nvcc has C++20.
  if(NOT DEFINED CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 PARENT_SCOPE)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 PARENT_SCOPE)
  endif()
endfunction()
