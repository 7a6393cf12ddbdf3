# A SoapySDR module with a simulated radio in it.
if(TARGET wavefuse_format_soapy)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(soapy REQUIRED IMPORTED_TARGET SoapySDR)
  add_library(simulated_radio MODULE simulated_radio.cpp)
  target_link_libraries(simulated_radio PRIVATE PkgConfig::soapy)
  target_compile_options(simulated_radio PRIVATE -O0)
  set_target_properties(simulated_radio PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/soapy)
endif()
