// matio's handles, messages and types.
#pragma once

#include <matio.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/common/variables.hpp"

namespace wavefuse::plugins {

using MatHandle = std::unique_ptr<mat_t, int (*)(mat_t*)>;
using MatVariable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

// matio reports most faults only to its log, and carries on.
class MatLog {
 public:
  MatLog() {
    static const int installed = Mat_LogInitFunc("wavefuse", [](int level, char* message) {
      if (level <= MATIO_LOG_LEVEL_WARNING && first().empty()) first() = message;
    });
    static_cast<void>(installed);
    first().clear();
  }

  static void require(bool holds, const std::string& failure) {
    if (!holds || !first().empty()) fail(first().empty() ? failure : failure + ": " + std::exchange(first(), ""));
  }

 private:
  static std::string& first() {
    thread_local std::string message;
    return message;
  }
};

struct MatType {
  matio_classes mat_class;
  matio_types stored;
  DType dtype;
  std::string_view name;
};

inline constexpr std::array<MatType, 10> mat_types{{{MAT_C_DOUBLE, MAT_T_DOUBLE, DType::float64, "double"},
                                                    {MAT_C_SINGLE, MAT_T_SINGLE, DType::float32, "single"},
                                                    {MAT_C_INT8, MAT_T_INT8, DType::int8, "int8"},
                                                    {MAT_C_INT16, MAT_T_INT16, DType::int16, "int16"},
                                                    {MAT_C_INT32, MAT_T_INT32, DType::int32, "int32"},
                                                    {MAT_C_INT64, MAT_T_INT64, DType::int64, "int64"},
                                                    {MAT_C_UINT8, MAT_T_UINT8, DType::uint8, "uint8"},
                                                    {MAT_C_UINT16, MAT_T_UINT16, DType::uint16, "uint16"},
                                                    {MAT_C_UINT32, MAT_T_UINT32, DType::uint32, "uint32"},
                                                    {MAT_C_UINT64, MAT_T_UINT64, DType::int64, "uint64"}}};

// The numeric arrays of a file, with struct fields named as in MATLAB: data.ir, runs(2).ir, parts{1}.
struct MatArrays {
  std::vector<std::string> names;
  std::vector<Layout> layouts;
  std::vector<bool> are_uint64;

  void add(const std::string& name, const Layout& layout, bool is_uint64) {
    names.push_back(name);
    layouts.push_back(layout);
    are_uint64.push_back(is_uint64);
  }

  // A uint64 is mostly a time stamp or a count.
  std::size_t choose(const File& file) const {
    std::vector<bool> likely = are_uint64;
    likely.flip();
    return choose_variable(file, names, file.select(), likely);
  }

  void list(const File& file) const {
    for (std::size_t i = 0; i < names.size(); ++i) file.found(names[i], layouts[i]);
  }
};

}  // namespace wavefuse::plugins
