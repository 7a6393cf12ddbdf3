add_library(wavefuse_test_main STATIC main.cpp)
target_link_libraries(wavefuse_test_main PUBLIC doctest::doctest)
