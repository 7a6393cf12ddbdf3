// Lets libsndfile read from a function, in place of a file.
#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <utility>

#include "formats/audio/sound_file.hpp"

namespace wavefuse::plugins {

class VirtualFile {
 public:
  // Takes an offset, a count of bytes and where to put them, and gives how many it got.
  using Fetch = std::function<int64_t(int64_t, int64_t, void*)>;

  // The result is null if libsndfile refuses it, and must be closed before the next is opened.
  SoundFile open(int64_t size, Fetch fetch, SF_INFO& info) {
    size_ = size;
    fetch_ = std::move(fetch);
    position_ = 0;
    SF_VIRTUAL_IO calls{[](void* self) -> sf_count_t { return of(self).size_; }, seek, read, nullptr,
                        [](void* self) -> sf_count_t { return of(self).position_; }};
    SoundFile sound(sf_open_virtual(&calls, SFM_READ, &info, this));
    rethrow();
    return sound;
  }

  // An exception cannot pass through the library, so it waits here.
  void rethrow() {
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
  }

 private:
  static VirtualFile& of(void* self) { return *static_cast<VirtualFile*>(self); }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    VirtualFile& file = of(self);
    return file.position_ = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file.position_ : file.size_);
  }

  static sf_count_t read(void* data, sf_count_t bytes, void* self) {
    VirtualFile& file = of(self);
    try {
      const int64_t wanted = std::min<int64_t>(bytes, file.size_ - file.position_);
      const int64_t got = wanted > 0 ? file.fetch_(file.position_, wanted, data) : 0;
      file.position_ += got;
      return got;
    } catch (...) {
      file.fault_ = std::current_exception();
      return 0;
    }
  }

  int64_t size_ = 0;
  int64_t position_ = 0;
  Fetch fetch_;
  std::exception_ptr fault_;
};

}  // namespace wavefuse::plugins
