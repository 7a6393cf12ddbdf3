# wavefuse/ is the header of ABI version 1 as it was released. Never edit it: a plugin built from it must always load.
add_library(abi_v1 MODULE plugin.c)
target_include_directories(abi_v1 PRIVATE .)
set_target_properties(abi_v1 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins)
