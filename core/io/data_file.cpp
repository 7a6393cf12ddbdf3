#include "runtime/data_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "runtime/layout.hpp"

namespace wavefuse::core {
namespace {

const FormatInfo& choose_format(const Registry& registry, const FileSpec& spec, bool writing) {
  if (!writing && spec.path != "-") {
    struct stat status {};
    const int code = access(spec.path.c_str(), R_OK) != 0                               ? errno
                     : stat(spec.path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) ? EISDIR
                                                                                        : 0;
    if (code != 0) {
      reject(fmt::format("cannot read '{}': {}", spec.path, std::generic_category().message(code)),
             code == ENOENT ? "a path in a config is relative to the config, and any other to the working folder" : "");
    }
  }
  if (const FormatInfo* format = registry.format_for(spec.path, writing)) return *format;
  if (spec.path == "-" || !spec.format.empty() || (writing && spec.path.starts_with("/dev/"))) {
    return registry.raw_format(writing);
  }
  std::vector<std::string> known;
  for (const FormatInfo* format : registry.formats()) {
    if (writing ? format->table.negotiate == nullptr : format->table.open == nullptr) continue;
    std::copy_if(format->extensions.begin(), format->extensions.end(), std::back_inserter(known),
                 [](const std::string& extension) { return !extension.empty(); });
  }
  reject(fmt::format("cannot tell the format of '{}' from its extension", spec.path),
         fmt::format("use one of {}; or for raw samples, give a 'format' such as ci16_le", joined(known, " ")));
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }
std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

// The ABI passes WF_MAX_RANK pointers.
std::array<Axis*, WF_MAX_RANK> axis_pointers(std::vector<Axis>& axes) {
  axes.resize(WF_MAX_RANK, plain_axis());
  std::array<Axis*, WF_MAX_RANK> pointers{};
  std::transform(axes.begin(), axes.end(), pointers.begin(), [](Axis& axis) { return &axis; });
  return pointers;
}

}  // namespace

DataFile::DataFile(const Registry& registry, FileSpec spec, bool writing, Warn warn)
    : spec_(std::move(spec)), format_(choose_format(registry, spec_, writing)), warn_(std::move(warn)) {
  file_.size = sizeof file_;
  file_.inherited = spec_.inherited;
  file_.path = spec_.path.c_str();
  file_.name = spec_.name.c_str();
  file_.select = or_null(spec_.select);
  file_.format = or_null(spec_.format);
  file_.reporter.context = reinterpret_cast<wf_context*>(this);
  file_.reporter.fail = [](wf_context* context, const char* message, const char* hint, const char*) {
    of(context).remember(or_empty(message), or_empty(hint));
  };
  file_.reporter.warn = [](wf_context* context, const char* message) {
    DataFile& self = of(context);
    const std::lock_guard lock(self.mutex_);
    const std::string text = or_empty(message);
    self.warn_(text.find(self.spec_.path) != std::string::npos ? text : fmt::format("{}: {}", self.spec_.path, text),
               {});
  };
  file_.writable_path = [](wf_context* context, const char* path) -> const char* {
    try {
      DataFile& self = of(context);
      const PendingFile& pending =
          self.borrowed_.empty() ? self.pending_.emplace_back(or_empty(path))
                                 : self.pending_.emplace_back(or_empty(path), self.borrowed_.at(self.pending_.size()));
      return pending.writable_path().c_str();
    } catch (const std::exception& error) {
      of(context).remember(error.what(), "");
      return nullptr;
    }
  };
  file_.found = [](wf_context* context, const char* name, const wf_layout* layout) {
    if (layout != nullptr) of(context).variables_.emplace_back(or_empty(name), grown(*layout));
  };
}

void DataFile::remember(const std::string& message, const std::string& hint) {
  const std::lock_guard lock(mutex_);
  failure_ = message;
  hint_ = hint;
}

void DataFile::call(Fault fault, const std::function<wf_status()>& function) {
  try {
    if (function() == WF_OK) return;
  } catch (...) {
    remember(fmt::format("the plugin '{}' is faulty: {}", format_.file, escaped_exception()), "");
  }
  const std::lock_guard lock(mutex_);
  std::string message = failure_.empty() ? fmt::format("the plugin '{}' gave no reason", format_.file) : failure_;
  for (const PendingFile& pending : pending_) {
    const std::size_t at = message.find(pending.writable_path());
    if (at != std::string::npos) message.replace(at, pending.writable_path().size(), spec_.path);
  }
  if (message.find(spec_.path) == std::string::npos || spec_.path == "-") {
    message = fmt::format("'{}': {}", spec_.path, message);
  }
  throw Error(fault, message, hint_);
}

FileReader::FileReader(const Registry& registry, FileSpec spec, Warn warn)
    : DataFile(registry, std::move(spec), false, std::move(warn)) {}

FileReader::~FileReader() {
  if (reader_ != nullptr) format_.table.close(reader_);
}

NamedLayouts FileReader::variables() {
  if (format_.table.list != nullptr) call(Fault::input, [&] { return format_.table.list(&file_); });
  for (const auto& variable : variables_) check_layout(variable.second);
  return std::exchange(variables_, {});
}

void FileReader::open() {
  layout_ = plain_layout(DType::float32, {});
  const auto axes = axis_pointers(axes_);
  wf_reader* opened = nullptr;
  call(Fault::input, [&] { return format_.table.open(&file_, &layout_, axes.data(), &flags_, &opened); });
  reader_ = opened;
  check_layout(layout_);
  axes_.resize(layout_.rank);
  for (int axis = 0; axis < layout_.rank; ++axis) {
    if (layout_.shape[axis] < 0 && axis != slowest_axis(layout_)) reject("only the slowest axis may have no length");
    axes_[axis].unit[sizeof(Axis::unit) - 1] = 0;
  }
}

std::int64_t FileReader::read(int axis, std::int64_t start, std::int64_t count, HostSpan data) {
  std::int64_t got = 0;
  call(Fault::input, [&] { return format_.table.read(reader_, axis, start, count, data.data(), &got); });
  return std::clamp<std::int64_t>(got, 0, count);
}

FileWriter::FileWriter(const Registry& registry, FileSpec spec, const wf_layout& layout, std::vector<Axis> axes,
                       Warn warn)
    : DataFile(registry, std::move(spec), true, std::move(warn)), layout_(layout), axes_(std::move(axes)) {
  call(Fault::input, [&] { return format_.table.negotiate(&file_, &layout_, axis_pointers(axes_).data()); });
  check_layout(layout_);
  check_writable(spec_.path);
}

FileWriter::~FileWriter() {
  if (writer_ != nullptr) format_.table.abort(writer_);
}

void FileWriter::create() {
  wf_writer* created = nullptr;
  call(Fault::running, [&] { return format_.table.create(&file_, &layout_, axis_pointers(axes_).data(), &created); });
  writer_ = created;
}

std::vector<std::string> FileWriter::shareable_paths() const {
  std::vector<std::string> paths;
  if (format_.table.seek == nullptr || std::ranges::any_of(pending_, &PendingFile::is_direct)) return paths;
  for (const PendingFile& pending : pending_) paths.push_back(pending.writable_path());
  return paths;
}

void FileWriter::join(std::vector<std::string> paths) {
  borrowed_ = std::move(paths);
  create();
}

void FileWriter::seek(std::int64_t index) {
  call(Fault::running, [&] { return format_.table.seek(writer_, index); });
}

void FileWriter::append(std::int64_t count, ConstHostSpan data) {
  call(Fault::running, [&] { return format_.table.append(writer_, count, data.data()); });
}

void FileWriter::commit() {
  call(Fault::running, [&] { return format_.table.commit(std::exchange(writer_, nullptr)); });
  for (const PendingFile& pending : pending_) pending.flush();
}

void FileWriter::publish() {
  for (PendingFile& pending : pending_) pending.publish();
}

}  // namespace wavefuse::core
