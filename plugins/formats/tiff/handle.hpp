#pragma once

#include <tiffio.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>

#include "plugin.hpp"

namespace wavefuse::plugins {

// An open file, whose faults are ours to report.
class TiffHandle {
 public:
  // `context` starts each message.
  TiffHandle(const std::string& path, const char* mode, std::string context) : context_(std::move(context)) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, cause_.get());
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), remember, nullptr);
    tiff_.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
    require(tiff_ != nullptr);
  }

  TIFF* get() const { return tiff_.get(); }
  void close() { tiff_.reset(); }

  // Whether libtiff has reported a fault since the last call of `forget_faults`.
  bool has_fault() const { return !cause_->empty(); }
  void forget_faults() const { cause_->clear(); }
  [[noreturn]] void refuse(const std::string& cause) const { fail(context_ + ": " + cause); }
  void require(bool succeeded) const {
    if (!succeeded) refuse(has_fault() ? *cause_ : "it is damaged");
  }

  template <class T>
  T field(std::uint32_t tag, T fallback) const {
    TIFFGetField(get(), tag, &fallback);
    return fallback;
  }
  void set(std::uint32_t tag, auto... values) const { require(TIFFSetField(get(), tag, values...) != 0); }

 private:
  [[gnu::format(printf, 4, 0)]] static int remember(TIFF* /*tiff*/, void* cause, const char* /*module*/,
                                                    const char* format, va_list arguments) {
    std::array<char, 256> words{};
    std::vsnprintf(words.data(), words.size(), format, arguments);
    auto* const first = static_cast<std::string*>(cause);
    if (first != nullptr && first->empty()) *first = words.data();
    return 1;
  }

  std::string context_;
  std::unique_ptr<std::string> cause_ = std::make_unique<std::string>();
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace wavefuse::plugins
