#include "runtime/feeds.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "runtime/layout.hpp"
#include "runtime/load_source.hpp"

namespace wavefuse::core {
namespace {

std::atomic<int> live_pipe = -1;

// The format's plugin opened it, so a named pipe is found among the descriptors by what it is.
int descriptor_of(const std::string& path) {
  struct stat wanted {};
  if (path == "-") return STDIN_FILENO;
  if (stat(path.c_str(), &wanted) != 0) return -1;
  for (int descriptor = 1023; descriptor >= 0; --descriptor) {
    struct stat status {};
    if (fstat(descriptor, &status) == 0 && status.st_dev == wanted.st_dev && status.st_ino == wanted.st_ino)
      return descriptor;
  }
  return -1;
}

[[noreturn]] void ended_early(const InputSource& source) {
  reject_at(source.location, fmt::format("'{}' ended before all the entries that it promised", source.origin));
}

}  // namespace

bool end_pipe() {
  const int descriptor = live_pipe.exchange(-1);
  if (descriptor < 0) return false;
  const int saved = errno;
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, descriptor);
  close(nothing);
  errno = saved;
  return true;
}

ReadWindow::ReadWindow(const InputSource& source)
    : file_(*source.file), axis_(slowest_axis(source.layout)), index_bytes_(bytes_per_index(source.layout, axis_)) {
  if (source.layout.shape[axis_] >= 0) return;
  live_pipe = descriptor_of(source.origin);
  // A radio drops samples when its pipe is full, as the usual 64 KiB would be while a plan is built.
  fcntl(live_pipe, F_SETPIPE_SZ, 1 << 20);
}

ReadWindow::~ReadWindow() {
  if (file_.layout().shape[axis_] < 0) live_pipe = -1;
}

std::int64_t ReadWindow::reach(std::int64_t position) {
  const std::int64_t piece = std::max<std::int64_t>((1 << 20) / std::max<std::int64_t>(index_bytes_, 1), 1);
  while (held_.end < position && !ended_) {
    const std::int64_t count = std::min(piece, position - held_.end);
    bytes_.resize((held_.size() + count) * index_bytes_);
    const std::int64_t got = file_.read(axis_, held_.end, count, HostSpan(bytes_).last(count * index_bytes_));
    held_.end += got;
    ended_ = got < count;
    forget_before(wanted_from_);
  }
  return std::min(held_.end, position);
}

void ReadWindow::copy(Range range, HostSpan data) const {
  std::copy_n(bytes_.begin() + (range.begin - held_.begin) * index_bytes_, data.size(), data.begin());
}

void ReadWindow::forget_before(std::int64_t position) {
  wanted_from_ = position;
  const std::int64_t count = std::clamp<std::int64_t>(position - held_.begin, 0, held_.size());
  bytes_.erase(bytes_.begin(), bytes_.begin() + count * index_bytes_);
  held_.begin += count;
}

HeldArray* Feeds::held(int slot) {
  const auto found = held_.find(slot);
  return found == held_.end() ? nullptr : &found->second;
}

void Feeds::keep_only(const std::vector<bool>& used) {
  std::erase_if(held_, [&](const auto& entry) { return !used[entry.first]; });
}

ReadWindow* Feeds::window(int slot) {
  if (slot >= std::ssize(sources_)) return nullptr;
  const InputSource& source = sources_[slot];
  if (source.stored || !source.file || (source.file->flags() & WF_READ_SEEKS) != 0) return nullptr;
  return &windows_.try_emplace(slot, source).first->second;
}

ConstHostSpan Feeds::whole(int slot, Device& device) {
  if (const HeldArray* array = held(slot)) return array->all();
  if (slot >= std::ssize(sources_)) return {};  // a value with no elements
  load_source(sources_[slot], device);
  return sources_[slot].stored->span();
}

bool Feeds::reads_concurrently(int slot) const {
  if (const auto found = held_.find(slot); found != held_.end()) return !found->second.is_spread();
  return slot >= std::ssize(sources_) || sources_[slot].stored ||
         (sources_[slot].file->flags() & WF_READ_CONCURRENT) != 0;
}

void Feeds::read(int slot, const Node& node, int axis, Range range, HostSpan data) {
  if (const HeldArray* array = held(slot)) return array->read(box_of(node, axis, range), data);
  const InputSource& source = sources_[slot];
  if (source.stored) return HeldArray(node, source.stored).read(box_of(node, axis, range), data);
  at_location(source.location, [&] {
    if (ReadWindow* in_order = window(slot)) {
      if (in_order->reach(range.end) < range.end) ended_early(source);
      in_order->copy(range, data);
    } else if (source.file->read(source.layout.order[axis], range.begin, range.size(), data) < range.size()) {
      ended_early(source);
    }
  });
}

}  // namespace wavefuse::core
