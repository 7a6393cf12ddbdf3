wavefuse_core_library(wavefuse_codegen wavefuse_plan)
wavefuse_add_steps(wavefuse_codegen cuda_steps.inc)

# The device headers are embedded as text, for NVRTC.
file(GLOB headers CONFIGURE_DEPENDS device/*.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(entries "")
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  file(READ ${header} text)
  string(APPEND entries "{\"${name}\", R\"cuda(${text})cuda\"},\n")
endforeach()
file(CONFIGURE OUTPUT device_headers.inc CONTENT "@entries@" @ONLY)
target_include_directories(wavefuse_codegen PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
