find_package(OpenMP QUIET COMPONENTS CXX)
find_library(FFTW_SINGLE_OPENMP fftw3f_omp)
if(NOT WAVEFUSE_GPL OR NOT OpenMP_CXX_FOUND OR NOT FFTW_SINGLE_OPENMP)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(wavefuse_bench_cpu main.cpp baseline.cpp)
target_link_libraries(wavefuse_bench_cpu PRIVATE wavefuse ${FFTW_SINGLE_OPENMP} ${FFTW_SINGLE} ${FFTW_DOUBLE}
                                                 OpenMP::OpenMP_CXX CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
set_source_files_properties(baseline.cpp PROPERTIES COMPILE_OPTIONS -O3)
