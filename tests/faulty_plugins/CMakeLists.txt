# Plugins that are wrong on purpose, in build/tests/plugins. tests/pipelines/test_plugin_loading.py uses them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins)

wavefuse_add_plugin(misbehaving misbehaving.cpp)
target_link_libraries(misbehaving PRIVATE ${CMAKE_DL_LIBS})

add_library(live_readers MODULE live_readers.c)
target_link_libraries(live_readers PRIVATE wavefuse_abi)

add_library(throwing MODULE throwing.cpp)
target_link_libraries(throwing PRIVATE wavefuse_abi)

foreach(fault not_a_plugin missing_symbol missing_dependency newer_abi duplicate_stage no_build)
  add_library(${fault} MODULE broken.c)
  target_link_libraries(${fault} PRIVATE wavefuse_abi)
  string(TOUPPER ${fault} macro)
  target_compile_definitions(${fault} PRIVATE ${macro})
endforeach()

# Nothing tells the loader where this dependency is.
add_library(lost SHARED broken.c)
target_link_libraries(lost PRIVATE wavefuse_abi)
target_link_libraries(missing_dependency PRIVATE -Wl,--no-as-needed lost)
set_target_properties(missing_dependency PROPERTIES SKIP_BUILD_RPATH ON)
