// matio's handles, messages and types.
#pragma once

#include <matio.h>

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "common/plugin.hpp"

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
};

inline constexpr std::array<MatType, 9> mat_types{{{MAT_C_DOUBLE, MAT_T_DOUBLE, DType::float64},
                                                   {MAT_C_SINGLE, MAT_T_SINGLE, DType::float32},
                                                   {MAT_C_INT8, MAT_T_INT8, DType::int8},
                                                   {MAT_C_INT16, MAT_T_INT16, DType::int16},
                                                   {MAT_C_INT32, MAT_T_INT32, DType::int32},
                                                   {MAT_C_INT64, MAT_T_INT64, DType::int64},
                                                   {MAT_C_UINT8, MAT_T_UINT8, DType::uint8},
                                                   {MAT_C_UINT16, MAT_T_UINT16, DType::uint16},
                                                   {MAT_C_UINT32, MAT_T_UINT32, DType::uint32}}};

}  // namespace wavefuse::plugins
