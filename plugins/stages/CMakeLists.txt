# All the families make one library, since every run loads them, and each further library adds 0.2 ms to its start.
wavefuse_builtin_plugin(stages)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/feedback/[^/]*$")
target_sources(wavefuse_stages PRIVATE ${sources})

# These steps run for each sample, so they are compiled for speed.
file(GLOB sources CONFIGURE_DEPENDS feedback/*.cpp)
add_library(wavefuse_feedback OBJECT ${sources})
target_include_directories(wavefuse_feedback PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(wavefuse_feedback PRIVATE wavefuse::sdk)
target_compile_options(wavefuse_feedback PRIVATE $<$<CONFIG:Release>:-O2> -fno-math-errno -fno-trapping-math)
set_target_properties(wavefuse_feedback PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden)
target_link_libraries(wavefuse_stages PRIVATE wavefuse_feedback)

# A build or an installation that is brought up to date still has a library for each family, which would clash with it.
set(families elementwise events feedback filter products shape spectral statistics transform)
foreach(family IN LISTS families)
  set(library lib/wavefuse/plugins/libwavefuse_stages_${family}.so)
  file(REMOVE ${PROJECT_BINARY_DIR}/${library})
  install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library}\")" COMPONENT main)
endforeach()
