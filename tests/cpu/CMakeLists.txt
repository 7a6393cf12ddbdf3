wavefuse_test(cpu_test wavefuse_plan ${CMAKE_DL_LIBS})
add_dependencies(cpu_test wavefuse_cpu)
target_compile_definitions(cpu_test PRIVATE CPU_MODULE="$<TARGET_FILE:wavefuse_cpu>")
