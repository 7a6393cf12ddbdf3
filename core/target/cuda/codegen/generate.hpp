#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::core {

// Choices that change a kernel's speed and nothing else. Zero leaves one to the generator.
struct Tuning {
  int radix = 0;   // the most points that a thread transforms at once
  int rows = 0;    // batch rows to a block
  int blocks = 0;  // how many must fit on a multiprocessor, which caps their registers
  friend bool operator==(const Tuning&, const Tuning&) = default;
};

struct GenerateOptions {
  bool aligned = true;  // the caller's real buffers are aligned to pairs of elements, which can then move as one
  Tuning tuning;
};

// Nothing for a step that a library, a plugin or the host runs, or for a loop.
std::optional<GeneratedStep> generate(const Plan& plan, const Step& step, const GenerateOptions& options = {});

// Alternatives that are worth timing. The first is the default.
std::vector<Tuning> tuning_candidates(const Plan& plan, const Step& step);

// The step's source with the device headers written in, so that it compiles alone. Empty if it has none.
std::string kernel_text(const Plan& plan, const Step& step);
std::string with_headers(const std::string& source);

}  // namespace wavefuse::core
