file(GLOB sources CONFIGURE_DEPENDS *.cpp convolution/*.cpp fft/*.cpp product/*.cpp strips/*.cpp)
wavefuse_backend_module(wavefuse_cpu wavefuse_serial wavefuse_cache Threads::Threads m ${CMAKE_DL_LIBS} SOURCES ${sources})
wavefuse_add_steps(wavefuse_cpu cpu_steps.inc)
add_subdirectory(fft/libraries)
add_dependencies(wavefuse_cpu wavefuse_fft)

# Without these the compiler leaves the loops scalar. None of them changes a result.
set_source_files_properties(strips/elementwise.cpp strips/blocks.cpp strips/search.cpp strips/strip_index.cpp steps/scan.cpp steps/sort.cpp
                            steps/median.cpp steps/window_sum.cpp product/multiply.cpp convolution/direct.cpp
                            convolution/resample.cpp steps/delay_line.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
# Only processors that have these instructions are sent there.
set(instructions "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>" "$<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instructions -mavx2 -mfma)
endif()
set_source_files_properties(fft/butterflies.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;${instructions}")
