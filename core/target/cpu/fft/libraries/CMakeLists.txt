# The CPU back end's module of transforms, with one library or the other. The tests get the one without FFTW too.
find_path(KISS_INCLUDE kissfft/kissfft.hh)

if(WAVEFUSE_GPL)
  find_library(FFTW_DOUBLE fftw3 REQUIRED)
  find_library(FFTW_SINGLE fftw3f REQUIRED)
  find_path(FFTW_INCLUDE fftw3.h REQUIRED)
  wavefuse_backend_module(wavefuse_fft wavefuse_plan wavefuse_cache ${FFTW_DOUBLE} ${FFTW_SINGLE} ${CMAKE_DL_LIBS}
                          SOURCES fftw.cpp ../../machine.cpp)
  target_include_directories(wavefuse_fft SYSTEM PRIVATE ${FFTW_INCLUDE})
  set(without_fftw wavefuse_fft_without_fftw)
elseif(KISS_INCLUDE)
  set(without_fftw wavefuse_fft)
else()
  message(FATAL_ERROR "With WAVEFUSE_GPL off, transforms on the CPU need KISS FFT: install libkissfft-dev")
endif()

if(NOT WAVEFUSE_GPL OR (WAVEFUSE_TESTS AND KISS_INCLUDE))
  wavefuse_backend_module(${without_fftw} wavefuse_plan SOURCES kiss.cpp)
  target_include_directories(${without_fftw} SYSTEM PRIVATE ${KISS_INCLUDE})
  target_compile_options(${without_fftw} PRIVATE -fcx-limited-range)
endif()
