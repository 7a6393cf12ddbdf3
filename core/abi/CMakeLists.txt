add_library(wavefuse_abi INTERFACE)
target_include_directories(wavefuse_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
