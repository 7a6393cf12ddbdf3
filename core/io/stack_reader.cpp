#include "io/stack_reader.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "io/samples/layout.hpp"

namespace wavefuse::core {
namespace {

// A folder's name may well hold the shell's other special letters.
std::string with_only_stars(const std::string& path) {
  std::string pattern;
  for (const char letter : path) {
    if (letter == '?' || letter == '[' || letter == '\\') pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

FileSpec at_path(FileSpec spec, const std::string& path) {
  spec.path = path;
  return spec;
}

bool stored_alike(const wf_layout& a, const wf_layout& b) {
  return logical_shape(a) == logical_shape(b) && std::equal(a.order, a.order + a.rank, b.order) &&
         std::tie(a.dtype, a.pairs, a.scaled, a.offset, a.scale) ==
             std::tie(b.dtype, b.pairs, b.scaled, b.offset, b.scale);
}

std::string storage_of(const wf_layout& layout) {
  return fmt::format("{}{}{}", name_of(stored_dtype(layout)), to_string(logical_shape(layout)),
                     std::is_sorted(layout.order, layout.order + layout.rank) ? "" : " by columns");
}

}  // namespace

std::vector<std::string> matching_files(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob(pattern.c_str(), GLOB_MARK | GLOB_NOSORT, nullptr, &found);  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(paths, [](const std::string& path) { return path.ends_with('/'); });
  if (paths.empty()) reject(fmt::format("no file matches '{}'", pattern));
  std::ranges::sort(paths, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

bool StackReader::is_pattern(const std::string& path) {
  return path.find('*') != std::string::npos && path.find("://") == std::string::npos &&
         access(path.c_str(), F_OK) != 0;
}

StackReader::StackReader(const Registry& registry, const FileSpec& spec, const Warn& warn)
    : StackReader(registry, spec, warn, matching_files(with_only_stars(spec.path))) {}

StackReader::StackReader(const Registry& registry, const FileSpec& spec, const Warn& warn,
                         std::vector<std::string> paths)
    : FileReader(registry, at_path(spec, paths.front()), warn),
      registry_(registry),
      pass_on_(warn),
      paths_(std::move(paths)) {
  spec_.path = spec.path;
  file_.path = spec_.path.c_str();
}

void StackReader::open() {
  const FileReader& first = member(0);
  each_ = layout_ = first.layout();
  if (layout_.rank == WF_MAX_RANK || symbols_of(logical_shape(layout_)) != 0)
    reject(fmt::format("'{}' cannot be stacked: it is {}", paths_[0], storage_of(layout_)));
  for (int axis = layout_.rank++; axis > 0; --axis) {
    layout_.shape[axis] = each_->shape[axis - 1];
    layout_.order[axis] = each_->order[axis - 1] + 1;
  }
  layout_.shape[0] = std::ssize(paths_);
  layout_.order[0] = 0;
  check_layout(layout_);
  axes_ = first.axes();
  axes_.insert(axes_.begin(), plain_axis());
  flags_ = first.flags() & WF_READ_SEEKS;
}

FileReader& StackReader::member(std::size_t number) {
  const std::string& path = paths_[number];
  if (member_ && member_->spec().path == path) return *member_;
  member_.reset();
  const auto opened = std::make_shared<FileReader>(registry_, at_path(spec_, path), pass_on_);
  opened->open();
  if (each_ && !stored_alike(*each_, opened->layout())) {
    reject(fmt::format("'{}' holds {}, so it cannot be stacked on '{}', which holds {}", path,
                       storage_of(opened->layout()), paths_[0], storage_of(*each_)));
  }
  if (each_ && !std::ranges::equal(std::span(axes_).subspan(1), opened->axes(), {}, &Axis::step, &Axis::step))
    warn(fmt::format("the files of '{}' have different rates or spacings: the first one's is kept", spec_.path));
  return *(member_ = opened);
}

std::int64_t StackReader::read(int axis, std::int64_t start, std::int64_t count, HostSpan data) {
  const int own_axis = axis == 0 ? slowest_axis(*each_) : axis - 1;
  const std::int64_t own_count = axis > 0 ? count : each_->rank == 0 ? 1 : each_->shape[own_axis];
  const std::int64_t bytes = own_count * bytes_per_index(*each_, own_axis);
  for (std::int64_t i = 0; i < (axis == 0 ? count : layout_.shape[0]); ++i) {
    FileReader& file = member(axis == 0 ? start + i : i);
    if (file.read(own_axis, axis == 0 ? 0 : start, own_count, data.subspan(i * bytes, bytes)) != own_count)
      reject(fmt::format("'{}' ended before all the entries that it promised", file.spec().path));
  }
  return count;
}

}  // namespace wavefuse::core
