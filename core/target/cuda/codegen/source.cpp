#include "target/cuda/codegen/source.hpp"

#include <array>
#include <bit>
#include <cctype>
#include <cstdlib>

namespace wavefuse::core {
namespace {

constexpr std::size_t most_numbers = 384;  // a kernel's parameters may take 4 KB

}  // namespace

std::string type_name(DType dtype) {
  constexpr auto names = std::to_array({"signed char", "short", "int", "i64", "unsigned char", "unsigned short",
                                        "unsigned", "float", "double", "c32", "c64"});
  static_assert(names.size() == dtype_count);
  return names.at(static_cast<int>(dtype));
}

void Source::append(const std::string& text) { body_ += std::string(std::size_t{2} * depth_, ' ') + text + "\n"; }

void Source::open(const std::string& head) {
  append(head.empty() ? "{" : head + " {");
  depth_++;
}

void Source::close(int blocks, const std::string& after) {
  for (; blocks > 0; blocks--) {
    depth_--;
    append("}" + after);
  }
}

std::string Source::declare(const std::string& type, const std::string& prefix, Argument argument) {
  std::string name = prefix + std::to_string(arguments_.size());
  types_.push_back(type);
  declarations_ += (declarations_.empty() ? "" : ", ") + type + " " + name;
  arguments_.push_back(std::move(argument));
  return name;
}

std::string Source::buffer(BufferId id, bool written) {
  if (!buffers_.contains(id)) {
    const std::string type = type_name(plan_.buffers[id].dtype) + "*";
    buffers_[id] =
        written ? declare(type, "out", argument::Address{id}) : declare("const " + type, "in", argument::Address{id});
  }
  return buffers_[id];
}

std::string Source::unchanging_buffer(BufferId id) {
  if (!buffers_.contains(id))
    buffers_[id] =
        declare("const " + type_name(plan_.buffers[id].dtype) + "* __restrict__", "in", argument::Address{id});
  return buffers_[id];
}

std::string Source::table(DType dtype, std::vector<std::byte> data) {
  std::string& name = tables_[std::string(reinterpret_cast<const char*>(data.data()), data.size())];
  if (name.empty()) name = declare("const " + type_name(dtype) + "*", "roots", argument::Table{std::move(data)});
  return name;
}

std::string Source::real(bool wide, double value) {
  const std::uint64_t bits =
      wide ? std::bit_cast<std::uint64_t>(value) : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  // The compiler can drop work with these.
  if (bits == 0 || value == 1 || value == -1) return fmt::format("{:.1f}{}", value, wide ? "" : "f");
  if (arguments_.size() < most_numbers) return declare(wide ? "double" : "float", "s", argument::Bits{bits});
  return wide ? fmt::format("__longlong_as_double({:#x})", bits) : fmt::format("__int_as_float({:#x})", bits);
}

std::string Source::scalar(DType dtype, std::complex<double> value) {
  std::string re = real(is_double(dtype), value.real());
  return is_complex(dtype) ? fmt::format("{{{}, {}}}", re, real(is_double(dtype), value.imag())) : re;
}

std::string Source::parameter(std::int64_t value, bool wide) {
  return declare(wide ? "i64" : "int", "n", argument::Bits{static_cast<std::uint64_t>(value)});
}

std::string Source::integer(std::int64_t value, bool wide) {
  const auto magnitude = static_cast<std::uint64_t>(std::abs(value));
  if (magnitude <= 16 || std::has_single_bit(magnitude) || arguments_.size() >= most_numbers) {
    return std::to_string(value) + (wide ? "LL" : "");
  }
  std::string& name = integers_[{value, wide}];
  if (name.empty()) name = parameter(value, wide);
  return name;
}

std::string Source::quotient(const std::string& number, std::int64_t divisor) {
  const auto shift = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)));
  const std::string magic = parameter((((std::int64_t{1} << shift) - divisor) << 32) / divisor + 1, false);
  return fmt::format("divide({}, {}, {})", number, magic, parameter(shift, false));
}

std::string Source::zero() {
  std::string& name = integers_[{0, false}];
  if (name.empty()) name = parameter(0, false);
  return name;
}

std::string Source::stage_name(StageId stage) const {
  std::string name = stage < 0 ? "" : plan_.stages[stage].name.substr(0, 40);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return name;
}

Launch Source::finish(const std::string& attributes) && {
  Launch launch;
  launch.entry = "fused";
  launch.source = fmt::format("extern \"C\" __global__ void {}\n{}({}) {{\n  await_earlier_kernels();\n{}}}\n",
                              attributes, launch.entry, declarations_, body_);
  launch.arguments = std::move(arguments_);
  return launch;
}

Function Source::finish_function(const std::string& name, const std::string& first_parameters) && {
  // Several long ones take twice the time to compile as one.
  Function function{fmt::format("static __device__ __noinline__ void {}({}, {}) {{\n{}}}\n", name, first_parameters,
                                declarations_, body_)};
  for (std::size_t i = 0; i < types_.size(); i++) function.parameters.emplace_back(types_[i], std::move(arguments_[i]));
  return function;
}

}  // namespace wavefuse::core
