wavefuse_core_library(wavefuse_ir wavefuse_abi fmt::fmt)
file(GLOB parts CONFIGURE_DEPENDS gradients/*.cpp regions/*.cpp)
target_sources(wavefuse_ir PRIVATE ${parts})
