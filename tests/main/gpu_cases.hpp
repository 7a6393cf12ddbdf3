// Test cases that need a GPU. Where there is none they count as skipped, and say so.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// It runs before main, so it asks nothing of CUDA.
inline bool skips_for_want_of_gpu(const char* name) {
  const char* const devices = std::getenv("WAVEFUSE_TEST_DEVICES");
  const bool unwanted = devices != nullptr && std::strstr(devices, "cuda") == nullptr;
  const bool absent = std::getenv("WAVEFUSE_REQUIRE_GPU") == nullptr && access("/dev/nvidiactl", F_OK) != 0;
  if (unwanted || absent) std::printf("skipped, as %s: %s\n", absent ? "there is no GPU" : "asked", name);
  return unwanted || absent;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPU_TEST_CASE(name) TEST_CASE(name* doctest::skip(skips_for_want_of_gpu(name)))
