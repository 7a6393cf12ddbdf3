wavefuse_test(cache_test wavefuse_cache Threads::Threads)
