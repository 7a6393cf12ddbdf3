// The file that an output adds one array to. The output starts as a copy, so the file itself is never changed.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>

#include "formats/common/library_output.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

class EarlierFile {
 public:
  EarlierFile(const File& file, const LibraryOutput& output)
      : path_(file.path()), replaced_(output.replaces()), state_(state()) {}

  const std::string& path() const { return path_; }
  int64_t size() const { return std::get<0>(state_); }
  bool exists() const { return size() > 0; }

  [[noreturn]] void refuse(const std::string& cause) const {
    fail(text("cannot add to '", path_, "': ", cause), "it is left as it was; remove it, or write to another file");
  }

  // To the end of what `output` has.
  void copy(int64_t offset, int64_t bytes, OutputFile& output) const {
    const InputFile input(path_);
    Bytes piece(std::min<int64_t>(bytes, 1 << 22));
    for (int64_t done = 0; done < bytes; done += std::ssize(piece)) {
      const int64_t wanted = std::min<int64_t>(bytes - done, std::ssize(piece));
      if (input.read(offset + done, wanted, piece.data()) != wanted) refuse(changed);
      output.write(piece.data(), wanted);
    }
  }

  // The copy would undo what another program has written since.
  void check_unchanged() const {
    if (state() != state_) refuse(changed);
  }

 private:
  using State = std::tuple<int64_t, ino_t, int64_t, int64_t>;
  static constexpr auto changed = "another program changed it during this run";

  State state() const {
    struct stat status {};
    if (!replaced_ || ::stat(path_.c_str(), &status) != 0) return {};
    return {status.st_size, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  std::string path_;
  bool replaced_;
  State state_;
};

}  // namespace wavefuse::plugins
