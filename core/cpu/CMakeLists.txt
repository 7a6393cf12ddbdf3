find_library(FFTW_DOUBLE fftw3 REQUIRED)
find_library(FFTW_SINGLE fftw3f REQUIRED)
find_path(FFTW_INCLUDE fftw3.h REQUIRED)

wavefuse_backend_module(wavefuse_cpu wavefuse_plan wavefuse_cache Threads::Threads ${FFTW_DOUBLE} ${FFTW_SINGLE} m
                        ${CMAKE_DL_LIBS})
target_include_directories(wavefuse_cpu SYSTEM PRIVATE ${FFTW_INCLUDE})
# Without these the compiler leaves the loops scalar. None of them changes a result.
set_source_files_properties(elementwise.cpp blocks.cpp scan.cpp strip_index.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
