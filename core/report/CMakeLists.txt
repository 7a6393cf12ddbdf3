find_package(nlohmann_json REQUIRED)
wavefuse_core_library(wavefuse_report wavefuse_stream)
target_link_libraries(wavefuse_report PRIVATE nlohmann_json::nlohmann_json)
# Nothing here is hot, and each file would spend most of its time on the JSON library, twice as long if optimised.
set_target_properties(wavefuse_report PROPERTIES UNITY_BUILD ON)
target_compile_options(wavefuse_report PRIVATE -Og)
