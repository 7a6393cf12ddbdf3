wavefuse_test(test_cpu wavefuse_plan ${CMAKE_DL_LIBS})
add_dependencies(test_cpu wavefuse_cpu)
target_compile_definitions(test_cpu PRIVATE CPU_MODULE="$<TARGET_FILE:wavefuse_cpu>")
