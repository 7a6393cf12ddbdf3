wavefuse_core_library(wavefuse_passes wavefuse_plan)
file(GLOB parts CONFIGURE_DEPENDS fusion/*.cpp lowering/*.cpp)
target_sources(wavefuse_passes PRIVATE ${parts})
wavefuse_add_folders(.)
