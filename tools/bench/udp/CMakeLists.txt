add_executable(wavefuse_bench_udp main.cpp)
