# A stand-in for the CUDA module, which runs generated kernels on the host. It is a test aid, not a back end.
wavefuse_backend_module(wavefuse_emulator wavefuse_codegen wavefuse_serial wavefuse_cache ${CMAKE_DL_LIBS})
set_target_properties(wavefuse_emulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
target_include_directories(wavefuse_emulator PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(wavefuse_emulator PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                                                     PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/prelude.cuh")
