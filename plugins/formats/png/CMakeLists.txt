wavefuse_optional_plugin(format_png libpng cairo-ft fontconfig)
if(TARGET wavefuse_format_png)
  target_link_libraries(wavefuse_format_png PRIVATE ${CMAKE_DL_LIBS})
endif()
