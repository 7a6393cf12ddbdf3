# The same cases run in the emulator, on the CPU back end, and on a GPU where there is one.
wavefuse_test(kernels_test wavefuse_passes wavefuse_codegen ${CMAKE_DL_LIBS})
add_dependencies(kernels_test wavefuse_emulator wavefuse_cpu)
file(RELATIVE_PATH to_build ${PROJECT_BINARY_DIR}/tests/bin ${PROJECT_BINARY_DIR})
target_compile_definitions(kernels_test PRIVATE BUILD_FROM_PROGRAM="${to_build}")
if(TARGET wavefuse_cuda)
  add_dependencies(kernels_test wavefuse_cuda)
  target_compile_definitions(kernels_test PRIVATE WAVEFUSE_WITH_CUDA)
  target_sources(kernels_test PRIVATE cuda/nvrtc_test.cpp ${PROJECT_SOURCE_DIR}/core/target/cuda/compiler.cpp
                                      ${PROJECT_SOURCE_DIR}/core/target/cuda/libraries.cpp)
  target_link_libraries(kernels_test PRIVATE wavefuse_cache wavefuse_cuda_runtime Threads::Threads)
  set_target_properties(kernels_test PROPERTIES BUILD_RPATH "${WAVEFUSE_CUDA_FOLDERS}")
endif()
