wavefuse_add_folders(.)

if(NOT TARGET wavefuse_cuda_runtime)
  return()
endif()

# The driver, cuFFT and NVRTC are opened on first use: the last two are large, and a cached kernel needs neither.
wavefuse_backend_module(wavefuse_cuda wavefuse_codegen wavefuse_serial wavefuse_cache wavefuse_cuda_runtime
                        Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(wavefuse_cuda PROPERTIES BUILD_RPATH "${WAVEFUSE_CUDA_FOLDERS}" INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  # Where pip puts NVIDIA's wheels, as seen from wavefuse/lib/wavefuse.
  set_property(TARGET wavefuse_cuda APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../../nvidia/cu13/lib")
endif()
set_property(TARGET wavefuse_cuda APPEND PROPERTY INSTALL_RPATH ${WAVEFUSE_CUDA_FOLDERS})
