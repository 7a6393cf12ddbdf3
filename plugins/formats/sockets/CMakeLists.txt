wavefuse_builtin_plugin(format_sockets Threads::Threads)
