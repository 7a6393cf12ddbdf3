// A session that takes blocks of doubles, and gives them.
#pragma once

#include <cmath>
#include <cstring>
#include <random>

#include "config/refusal.hpp"
#include "stream/session.hpp"

namespace pushing {

using namespace wavefuse::core;
using Doubles = std::vector<double>;

inline std::vector<std::string> devices() {
  try {
    backend("cuda").devices();
    return {"cpu", "cuda"};
  } catch (const Error& error) {
    REQUIRE_MESSAGE(std::getenv("WAVEFUSE_REQUIRE_GPU") == nullptr, error.what());
    MESSAGE("the GPU part is skipped: there is no GPU");
    return {"cpu"};
  }
}

inline Job job_of(const std::string& yaml, Replacements replacements = {}) {
  const auto ignore = [](const std::string&, const Location&) {};
  return {std::make_shared<Recipe>(ConfigText{yaml, "pushed.yaml"}, std::vector<std::string>(), ignore),
          std::move(replacements)};
}

inline Replacement blocks_of(Sizes sizes) {
  return {.array = ArraySpec{DType::float64, std::move(sizes)}, .pushed = true};
}
inline RunOptions keeping(const std::string& device) { return {.device = parse_device(device), .keep_outputs = true}; }
inline ConstHostSpan bytes(const Doubles& values) { return std::as_bytes(std::span(values)); }

inline Doubles doubles(const HostArray& array) {
  const auto parts = parts_of<double>(array.data.span());
  return {parts.begin(), parts.end()};
}

inline Doubles noise(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Doubles values(count);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

// Pushes a block into the first input, and gives what the first output gains.
inline Doubles exchange(Session& session, const Doubles& block) {
  session.push({{0, bytes(block)}});
  return doubles(session.pull(0).value());
}

inline double distance(const Doubles& a, const Doubles& b) {
  REQUIRE(a.size() == b.size());
  double most = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    most = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(most, std::abs(a[i] - b[i]));
  return most;
}

}  // namespace pushing
