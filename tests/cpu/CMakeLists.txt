wavefuse_test(cpu_test wavefuse_plan ${CMAKE_DL_LIBS})
add_dependencies(cpu_test wavefuse_cpu)
target_compile_definitions(cpu_test PRIVATE CPU_MODULE="$<TARGET_FILE:wavefuse_cpu>")

if(TARGET wavefuse_fft_without_fftw)
  # The back end takes the module that lies beside it.
  set_target_properties(wavefuse_fft_without_fftw PROPERTIES OUTPUT_NAME wavefuse_fft
                                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(back_end ${CMAKE_CURRENT_BINARY_DIR}/libwavefuse_cpu.so)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/wavefuse/libwavefuse_cpu.so ${back_end} SYMBOLIC)
  add_dependencies(cpu_test wavefuse_fft_without_fftw)
  add_test(NAME cpu_without_fftw_test COMMAND cpu_test --test-case-exclude=*wisdom*)
  set_tests_properties(cpu_without_fftw_test PROPERTIES ENVIRONMENT WAVEFUSE_TEST_CPU_MODULE=${back_end})
endif()
