wavefuse_core_library(wavefuse_io wavefuse_entries wavefuse_plan Threads::Threads)
# How samples are stored, and how they become values.
file(GLOB samples CONFIGURE_DEPENDS samples/*.cpp)
target_sources(wavefuse_io PRIVATE ${samples})
