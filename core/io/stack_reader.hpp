#pragma once

#include "io/file_reader.hpp"

namespace wavefuse::core {

// The files that match a pattern of the shell's, in natural order: 2 before 10. Rejects one that matches none.
std::vector<std::string> matching_files(const std::string& pattern);

// The files that match a path with `*`, on a new first axis. One of them is open at a time.
class StackReader final : public FileReader {
 public:
  // Whether it has a `*`, and is neither an address nor the name of a file.
  static bool is_pattern(const std::string& path);

  // The registry must outlive it.
  StackReader(const Registry& registry, const FileSpec& spec, const Warn& warn);

  void open() override;
  std::int64_t read(int axis, std::int64_t start, std::int64_t count, HostSpan data) override;

 private:
  StackReader(const Registry& registry, const FileSpec& spec, const Warn& warn, std::vector<std::string> paths);
  FileReader& member(std::size_t number);

  const Registry& registry_;
  Warn pass_on_;
  std::vector<std::string> paths_;
  std::optional<wf_layout> each_;
  std::shared_ptr<FileReader> member_;
};

}  // namespace wavefuse::core
