wavefuse_optional_plugin(format_mat matio hdf5 zlib)
