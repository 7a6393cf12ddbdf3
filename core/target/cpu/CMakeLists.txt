find_library(FFTW_DOUBLE fftw3 REQUIRED)
find_library(FFTW_SINGLE fftw3f REQUIRED)
find_path(FFTW_INCLUDE fftw3.h REQUIRED)

wavefuse_backend_module(wavefuse_cpu wavefuse_plan wavefuse_cache Threads::Threads ${FFTW_DOUBLE} ${FFTW_SINGLE} m
                        ${CMAKE_DL_LIBS})
target_include_directories(wavefuse_cpu SYSTEM PRIVATE ${FFTW_INCLUDE})
# Without these the compiler leaves the loops scalar. None of them changes a result.
set_source_files_properties(elementwise.cpp blocks.cpp scan.cpp strip_index.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
# Only processors that have these instructions are sent there.
set(instructions "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>" "$<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instructions -mavx2 -mfma)
endif()
set_source_files_properties(butterflies.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;${instructions}")
