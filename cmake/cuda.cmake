# Finds CUDA, in NVIDIA's wheels or else in a toolkit, and makes the target wavefuse_cuda_runtime if there is one.
# The wheels have no nvcc, which only an example, some tests and the GPU benchmark need.

set(WAVEFUSE_CUDA_WHEELS ${PROJECT_BINARY_DIR}/cuda CACHE PATH "Where pip has put NVIDIA's wheels, if anywhere")
set(WAVEFUSE_CUDA_REMEDY "run tools/install-packages cuda, or install a CUDA Toolkit 12 or later, and build again")

if(WAVEFUSE_CUDA)
  # CUDA 13's wheels share one folder, and 12's have one each.
  file(GLOB wheel_parts CONFIGURE_DEPENDS ${WAVEFUSE_CUDA_WHEELS}/nvidia/*/include ${WAVEFUSE_CUDA_WHEELS}/nvidia/*/lib)
  file(GLOB wheel_runtime ${WAVEFUSE_CUDA_WHEELS}/nvidia/*/lib/libcudart.so.*)
  if(NOT wheel_runtime)
    find_package(CUDAToolkit 12 QUIET)
  endif()
endif()

if(wheel_runtime)
  string(REGEX MATCH "[0-9]+$" WAVEFUSE_CUDA_MAJOR ${wheel_runtime})
  set(wheel_headers ${wheel_parts})
  set(WAVEFUSE_CUDA_FOLDERS ${wheel_parts})
  list(FILTER wheel_headers INCLUDE REGEX "/include$")
  list(FILTER WAVEFUSE_CUDA_FOLDERS INCLUDE REGEX "/lib$")
  add_library(wavefuse_cuda_runtime INTERFACE)
  target_include_directories(wavefuse_cuda_runtime SYSTEM INTERFACE ${wheel_headers})
  target_link_libraries(wavefuse_cuda_runtime INTERFACE ${wheel_runtime})
  message(STATUS "Building the GPU back end on CUDA ${WAVEFUSE_CUDA_MAJOR}, from ${WAVEFUSE_CUDA_WHEELS}")
elseif(CUDAToolkit_FOUND)
  set(WAVEFUSE_CUDA_MAJOR ${CUDAToolkit_VERSION_MAJOR})
  set(WAVEFUSE_CUDA_REMEDY "install the CUDA Toolkit ${WAVEFUSE_CUDA_MAJOR}, which wavefuse was built with")
  add_library(wavefuse_cuda_runtime INTERFACE)
  target_link_libraries(wavefuse_cuda_runtime INTERFACE CUDA::cudart)
else()
  message(STATUS "No CUDA 12 or later: building the CPU back end only")
  return()
endif()

if(SKBUILD AND WAVEFUSE_CUDA_MAJOR EQUAL 13)
  set(WAVEFUSE_CUDA_REMEDY "pip install 'wavefuse[cuda]'")
endif()
target_compile_definitions(wavefuse_cuda_runtime INTERFACE WAVEFUSE_CUDA_REMEDY="${WAVEFUSE_CUDA_REMEDY}")
