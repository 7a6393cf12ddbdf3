# For core/encoding, which is only headers.
include_directories(${PROJECT_SOURCE_DIR}/core)
wavefuse_add_folders(.)
