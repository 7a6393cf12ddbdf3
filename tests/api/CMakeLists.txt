wavefuse_test(api_test wavefuse Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(api_test wavefuse_product)

# A host program that does not link the library, but loads and unloads it through a module of its own.
add_library(unloadable MODULE unloading/module.cpp)
target_link_libraries(unloadable PRIVATE wavefuse)
target_link_options(unloadable PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/unloading/module.map)
add_executable(unloading_test unloading/host.cpp)
target_include_directories(unloading_test PRIVATE .)
target_link_libraries(unloading_test PRIVATE wavefuse_test_main ${CMAKE_DL_LIBS})
set_target_properties(unloadable unloading_test PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(unloading_test unloadable wavefuse_product)
add_test(NAME unloading_test COMMAND unloading_test)

# Both watch the free memory of the whole GPU, which any test beside them would change.
set_tests_properties(api_test unloading_test PROPERTIES RUN_SERIAL ON)

if(CUDAToolkit_FOUND)
  foreach(test api_test unloading_test)
    target_link_libraries(${test} PRIVATE CUDA::cudart_static)
    target_compile_definitions(${test} PRIVATE WAVEFUSE_WITH_CUDA)
  endforeach()
endif()
