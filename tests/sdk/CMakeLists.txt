wavefuse_test(sdk_test wavefuse::sdk)

# Under nvcc a device span can be indexed, but only by device code.
if(CUDAToolkit_NVCC_EXECUTABLE)
  add_test(NAME device_span_on_host
           COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -I${PROJECT_SOURCE_DIR}/core/sdk -c -o /dev/null
                   ${CMAKE_CURRENT_SOURCE_DIR}/device_span_on_host.cu)
  set_tests_properties(device_span_on_host PROPERTIES PASS_REGULAR_EXPRESSION
                       "calling a __device__ function.*from a __host__ function.*is not allowed")
endif()
