wavefuse_builtin_plugin(stages_feedback)
# Their steps run for each sample.
target_compile_options(wavefuse_stages_feedback PRIVATE $<$<CONFIG:Release>:-O2> -fno-math-errno -fno-trapping-math)
