find_package(Boost 1.74 REQUIRED CONFIG)
wavefuse_core_library(wavefuse_registry wavefuse_config)
target_link_libraries(wavefuse_registry PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(wavefuse_registry PRIVATE BOOST_DLL_USE_STD_FS)
# The tables of functions that a stage calls.
file(GLOB tables CONFIGURE_DEPENDS tables/*.cpp)
target_sources(wavefuse_registry PRIVATE ${tables})
