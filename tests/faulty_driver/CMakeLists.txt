# Stand-ins for NVIDIA's driver, in build/tests/drivers/NAME. tests/pipelines/test_gpu_faults.py uses them.
foreach(fault absent old)
  add_library(${fault}_driver SHARED driver.c)
  string(TOUPPER ${fault} macro)
  target_compile_definitions(${fault}_driver PRIVATE ${macro})
  set_target_properties(${fault}_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/drivers/${fault})
endforeach()

if(TARGET wavefuse_cuda)
  add_library(old_compiler SHARED compiler.c)
  set_target_properties(old_compiler PROPERTIES OUTPUT_NAME nvrtc SOVERSION ${WAVEFUSE_CUDA_MAJOR}
                        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/drivers/old_compiler)
endif()
