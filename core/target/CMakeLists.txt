wavefuse_add_folders(.)
