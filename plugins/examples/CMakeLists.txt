# Example plugins. They go to build/examples, and load only when asked for, as with --plugins.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

wavefuse_add_plugin(soft_clip soft_clip.cpp)
wavefuse_add_plugin(plain_c plain_c.c)

# Without nvcc, the same source builds as C++ and has only its host functions.
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  include(CheckLanguage)
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
  check_language(CUDA)
endif()
if(CUDAToolkit_FOUND AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
  wavefuse_add_plugin(own_kernels own_kernels.cu)
else()
  set_source_files_properties(own_kernels.cu PROPERTIES LANGUAGE CXX)
  wavefuse_add_plugin(own_kernels own_kernels.cu)
endif()
