# libwavefuse.so: the public C++ interface, over everything else in core.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavefuse SHARED ${sources})
add_library(wavefuse::wavefuse ALIAS wavefuse)
target_include_directories(wavefuse PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(wavefuse PUBLIC cxx_std_20)
target_link_libraries(wavefuse PRIVATE wavefuse_report)
target_link_options(wavefuse PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(wavefuse PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(wavefuse PRIVATE WAVEFUSE_VERSION="${PROJECT_VERSION}")
# Programs that were linked before the library had a version ask for libwavefuse.so, so every package holds that name too.
set_target_properties(wavefuse PROPERTIES SOVERSION 0)
