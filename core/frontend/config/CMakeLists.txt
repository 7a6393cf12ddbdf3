find_package(yaml-cpp REQUIRED)
wavefuse_core_library(wavefuse_config wavefuse_ir)
target_link_libraries(wavefuse_config PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
