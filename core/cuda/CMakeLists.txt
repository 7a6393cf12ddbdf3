if(NOT CUDAToolkit_FOUND)
  return()
endif()

# The driver, cuFFT and NVRTC are opened on first use: the last two are large, and a cached kernel needs neither.
wavefuse_backend_module(wavefuse_cuda wavefuse_codegen wavefuse_cache CUDA::cudart Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(wavefuse_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
