# Plugins that use the ABI's extensions, take built-in names, and pass structs of other sizes.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins)
add_compile_options(-O0)

wavefuse_add_plugin(extended_c extended.c)
wavefuse_add_plugin(extended_sdk extended.cpp)
wavefuse_add_plugin(other_sizes other_sizes.c)
wavefuse_add_plugin(namesakes namesakes.cpp)
wavefuse_add_plugin(compacting compacting.cpp)
wavefuse_add_plugin(feedback_sdk feedback.cpp)
