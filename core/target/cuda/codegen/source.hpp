#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::core {

std::string type_name(DType dtype);

// A device function, which takes its last parameters from a kernel's arguments.
struct Function {
  std::string text;
  std::vector<std::pair<std::string, Argument>> parameters;  // with their types
};

// A kernel's body and parameters, as they are written. Numbers that change from one file or gain to the next become
// parameters, so that the text stays the same and the compiled kernel is used again.
class Source {
 public:
  explicit Source(const Plan& plan) : plan_(plan) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    append(fmt::format(format, std::forward<Args>(args)...));
  }
  // Starts a braced block with this head.
  void open(const std::string& head);
  void close(int blocks = 1, const std::string& after = "");

  // Each gives the text that stands for its argument.
  std::string buffer(BufferId id, bool written = false);
  // The same for one that the kernel does not write. The compiler may then merge equal loads, even across a barrier.
  std::string unchanging_buffer(BufferId id);
  std::string table(DType dtype, std::vector<std::byte> data);
  std::string scalar(DType dtype, std::complex<double> value);
  std::string parameter(std::int64_t value, bool wide);
  // A literal if it is small or a power of two, and else a parameter.
  std::string integer(std::int64_t value, bool wide);
  std::string declare(const std::string& type, const std::string& prefix, Argument argument);
  // Of a number from 0 to 2^31.
  std::string quotient(const std::string& number, std::int64_t divisor);
  // A 0 that the compiler cannot see.
  std::string zero();
  // As a comment's text, with nothing in it that could end the comment.
  std::string stage_name(StageId stage) const;

  // Adds the signature.
  Launch finish(const std::string& attributes) &&;
  Function finish_function(const std::string& name, const std::string& first_parameters) &&;

 private:
  void append(const std::string& text);
  std::string real(bool wide, double value);

  const Plan& plan_;
  std::string body_;
  int depth_ = 1;
  std::vector<std::string> types_;
  std::string declarations_;
  std::vector<Argument> arguments_;
  std::map<BufferId, std::string> buffers_;
  std::map<std::string, std::string> tables_;
  std::map<std::pair<std::int64_t, bool>, std::string> integers_;
};

}  // namespace wavefuse::core
