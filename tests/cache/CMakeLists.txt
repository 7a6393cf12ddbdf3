wavefuse_test(test_cache wavefuse_cache Threads::Threads)
