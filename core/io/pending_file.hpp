// A file that appears whole or not at all.
#pragma once

#include <string>

namespace wavefuse::core {

// A temporary file beside its destination, which is removed unless it is published. A pipe or a device has none, and
// is written directly.
class PendingFile {
 public:
  explicit PendingFile(const std::string& destination);
  // Another process's temporary file, which only that one publishes or removes.
  PendingFile(std::string destination, std::string borrowed)
      : destination_(std::move(destination)), temporary_(std::move(borrowed)), borrowed_(true) {}
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::string& writable_path() const { return temporary_.empty() ? destination_ : temporary_; }
  const std::string& destination() const { return destination_; }
  bool is_direct() const { return temporary_.empty(); }
  // Waits until the data is on the disk, which is when a full one may first show.
  void flush() const;
  void publish();

 private:
  void forget();

  std::string destination_;
  std::string temporary_;
  bool borrowed_ = false;
};

// Rejects a destination that plainly cannot be written.
void check_writable(const std::string& destination);
// With links followed. The file need not exist.
std::string real_path(const std::string& path);
bool is_standard_output(const std::string& path);

// Removes every temporary file. It is safe in a signal handler.
void remove_pending_files();

}  // namespace wavefuse::core
