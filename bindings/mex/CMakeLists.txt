find_program(MKOCTFILE mkoctfile)
if(NOT WAVEFUSE_MEX OR NOT MKOCTFILE)
  return()
endif()
execute_process(COMMAND ${MKOCTFILE} -p OCTINCLUDEDIR OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE)

# FOLDER/wavefuse.mex. The host supplies the MEX functions when it loads the file.
function(wavefuse_mex_file target folder)
  add_library(${target} MODULE wavefuse.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  target_compile_definitions(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE wavefuse)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME wavefuse PREFIX "" SUFFIX .mex CXX_VISIBILITY_PRESET default
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

wavefuse_mex_file(wavefuse_mex mex)
if(WAVEFUSE_TESTS)
  wavefuse_mex_file(wavefuse_mex_interleaved tests/mex_interleaved MX_HAS_INTERLEAVED_COMPLEX=1)
endif()
