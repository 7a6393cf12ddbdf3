# find_package(wavefuse) gives:
#   wavefuse_add_plugin(NAME SOURCES...)  builds a plugin
#   wavefuse::sdk                         the headers for plugins
#   wavefuse::wavefuse                    the library behind <wavefuse/pipeline.hpp> and <wavefuse/testing.hpp>
include(${CMAKE_CURRENT_LIST_DIR}/wavefuse-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/wavefuse_plugin.cmake)
