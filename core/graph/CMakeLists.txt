wavefuse_core_library(wavefuse_graph wavefuse_abi fmt::fmt)
