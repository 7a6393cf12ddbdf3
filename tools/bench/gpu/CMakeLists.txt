if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# One file needs nvcc. Calling it directly spares every configure run the search for a CUDA compiler.
add_custom_command(
  OUTPUT kernels.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 --extended-lambda -O3 -arch=sm_75 -gencode=arch=compute_90,code=sm_90 -Xcompiler=-fPIC
          -ccbin ${CMAKE_CXX_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o
  DEPENDS kernels.cu kernels.hpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavefuse_bench_gpu ${sources} kernels.o)
target_link_libraries(wavefuse_bench_gpu PRIVATE wavefuse CUDA::cudart CUDA::cufft CLI11::CLI11
                                                 nlohmann_json::nlohmann_json fmt::fmt Threads::Threads)
