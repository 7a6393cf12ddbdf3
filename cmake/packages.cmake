# The Debian packages. The CUDA and MPI modules have their own, so that the main one does not depend on their libraries.

# A package's copyright file, in Debian's format. LICENCE is that of its binaries as a whole.
function(wavefuse_copyright component package licence comment)
  file(READ ${PROJECT_SOURCE_DIR}/LICENSE text)
  string(REGEX MATCH "Permission is hereby.*SOFTWARE\\." text "${text}")
  string(REPLACE "\n\n" "\n.\n" text "${text}")
  string(REPLACE "\n" "\n " text "${text}")
  configure_file(cmake/copyright.in copyrights/${package} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/copyrights/${package} DESTINATION share/doc/${package} RENAME copyright
          COMPONENT ${component})
endfunction()

if(WAVEFUSE_GPL)
  wavefuse_copyright(main wavefuse "MIT and GPL-2+ and BSD-3-clause and BSL-1.0"
                     "The CPU back end links FFTW, which is under the GPL: see /usr/share/common-licenses/GPL-2.")
else()
  wavefuse_copyright(main wavefuse "MIT and BSD-3-clause and BSL-1.0" "This build links nothing that is under the GPL.")
endif()
if(TARGET wavefuse_cuda)
  wavefuse_copyright(cuda wavefuse-cuda MIT "It loads NVIDIA's libraries, which it does not hold, under NVIDIA's terms.")
  # By NVIDIA's names, or Debian's. NVRTC and cuFFT are opened at run time, where dpkg-shlibdeps cannot see them.
  set(major ${WAVEFUSE_CUDA_MAJOR})
  math(EXPR cufft "${major} - 1")
  set(release ${major}-0)
  if(CUDAToolkit_FOUND)
    set(release ${major}-${CUDAToolkit_VERSION_MINOR})
  endif()
  set(CPACK_DEBIAN_CUDA_PACKAGE_SHLIBDEPS OFF)
  string(JOIN ", " CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "wavefuse (= ${PROJECT_VERSION})"
         "cuda-cudart-${release} | libcudart${major}" "cuda-nvrtc-${release} | libnvrtc${major}"
         "libcufft-${release} | libcufft${cufft}")
endif()
if(TARGET wavefuse_mpi)
  wavefuse_copyright(mpi wavefuse-mpi MIT "It links the system's MPI, which it does not hold.")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavefuse authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Signal-processing pipelines, fused into few GPU kernels")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME wavefuse)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS fonts-dejavu-core)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "wavefuse (= ${PROJECT_VERSION})")
include(CPack)
