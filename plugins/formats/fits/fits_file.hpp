#pragma once

#include <fitsio.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "plugin.hpp"

namespace wavefuse::plugins {

// How CFITSIO names a dtype in a file, and in memory.
struct FitsType {
  DType dtype;
  int in_file;
  int in_memory;
};
inline constexpr std::array<FitsType, 9> fits_types{{{DType::int8, SBYTE_IMG, TSBYTE},
                                                     {DType::uint8, BYTE_IMG, TBYTE},
                                                     {DType::int16, SHORT_IMG, TSHORT},
                                                     {DType::uint16, USHORT_IMG, TUSHORT},
                                                     {DType::int32, LONG_IMG, TINT},
                                                     {DType::uint32, ULONG_IMG, TUINT},
                                                     {DType::int64, LONGLONG_IMG, TLONGLONG},
                                                     {DType::float32, FLOAT_IMG, TFLOAT},
                                                     {DType::float64, DOUBLE_IMG, TDOUBLE}}};
inline const FitsType& fits_type(DType dtype) { return *std::ranges::find(fits_types, dtype, &FitsType::dtype); }

// An open file. Its path is only a path: CFITSIO's own syntax for filters and addresses is never used.
class FitsFile {
 public:
  // `context` starts each message.
  FitsFile(const std::string& path, bool create, std::string context) : context_(std::move(context)) {
    const std::string plain = path.starts_with('/') ? path : "./" + path;
    fitsfile* opened = nullptr;
    require(locked([&](int* status) {
      create ? fits_create_diskfile(&opened, plain.c_str(), status)
             : fits_open_diskfile(&opened, plain.c_str(), READONLY, status);
    }));
    file_.reset(opened);
  }

  // Calls a function of CFITSIO, which takes the file first and its status last.
  int attempt(auto function, auto... arguments) const {
    return locked([&](int* status) { function(file_.get(), arguments..., status); });
  }
  void call(auto function, auto... arguments) const { require(attempt(function, arguments...)); }
  void close() { require(close_file(file_.release())); }

  void require(int status) const {
    if (status == 0) return;
    std::array<char, FLEN_STATUS> cause{};
    fits_get_errstatus(status, cause.data());
    fail(text(context_, ": ", cause.data()));
  }

  optional<double> number(const std::string& key) const {
    double value = 0;
    return has(attempt(fits_read_key_dbl, key.c_str(), &value, nullptr), key) ? optional(value) : std::nullopt;
  }
  std::string words(const std::string& key) const {
    std::array<char, FLEN_VALUE> value{};
    return has(attempt(fits_read_key_str, key.c_str(), value.data(), nullptr), key) ? value.data() : "";
  }

 private:
  bool has(int status, const std::string& key) const {
    if (status != 0 && status != KEY_NO_EXIST && status != VALUE_UNDEFINED)
      fail(text(context_, ": the value of ", key, " cannot be read"));
    return status == 0;
  }

  // The library may have been built without threads in mind.
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }
  static int locked(const auto& work) {
    const std::lock_guard lock(mutex());
    int status = 0;
    work(&status);
    return status;
  }
  static int close_file(fitsfile* file) {
    return locked([&](int* status) { fits_close_file(file, status); });
  }

  std::string context_;
  std::unique_ptr<fitsfile, int (*)(fitsfile*)> file_{nullptr, close_file};
};

}  // namespace wavefuse::plugins
