wavefuse_test(cpu_test wavefuse_plan ${CMAKE_DL_LIBS})
add_dependencies(cpu_test wavefuse_cpu)
target_compile_definitions(cpu_test PRIVATE CPU_MODULE="$<TARGET_FILE:wavefuse_cpu>")

if(TARGET wavefuse_cpu_without_fftw)
  add_dependencies(cpu_test wavefuse_cpu_without_fftw)
  add_test(NAME cpu_without_fftw_test COMMAND cpu_test --test-case-exclude=*wisdom*)
  set_tests_properties(cpu_without_fftw_test PROPERTIES
                       ENVIRONMENT WAVEFUSE_TEST_CPU_MODULE=$<TARGET_FILE:wavefuse_cpu_without_fftw>)
endif()
