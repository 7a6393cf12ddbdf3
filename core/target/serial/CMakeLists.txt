wavefuse_core_library(wavefuse_serial wavefuse_plan)
target_compile_options(wavefuse_serial PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno -fno-trapping-math)
