#pragma once

#include <doctest/doctest.h>

#include "frontend/config/diagnostics.hpp"

// The message with which `work` is refused, or "accepted".
inline doctest::String refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const wavefuse::core::Error& error) {
    CHECK(error.fault == wavefuse::core::Fault::input);
    return format_error(error).c_str();
  }
  return "accepted";
}

inline std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}
