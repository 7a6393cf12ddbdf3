wavefuse_builtin_plugin(format_text)
# Unlike the other formats, it spends its time in its own loops.
target_compile_options(wavefuse_format_text PRIVATE $<$<CONFIG:Release>:-O3>)
