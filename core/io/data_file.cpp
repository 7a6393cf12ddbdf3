#include "io/data_file.hpp"
#include "frontend/config/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <system_error>

namespace wavefuse::core {
namespace {

std::string known_extensions(const Registry& registry, bool schemes, bool writing) {
  std::vector<std::string> known;
  for (const FormatInfo* format : registry.formats()) {
    if (writing ? format->table.negotiate == nullptr : format->table.open == nullptr) continue;
    std::ranges::copy_if(format->extensions, std::back_inserter(known), [&](const std::string& each) {
      return schemes ? !scheme_of(each).empty() : each.starts_with('.');
    });
  }
  return joined(known, " ");
}

const FormatInfo& choose_format(const Registry& registry, const FileSpec& spec, bool writing) {
  if (const auto scheme = scheme_of(spec.path); !scheme.empty()) {
    if (const FormatInfo* format = registry.format_for(spec.path, scheme, writing)) return *format;
    reject(fmt::format("no plugin {} '{}' addresses", writing ? "writes" : "reads", scheme),
           "use one of " + known_extensions(registry, true, writing));
  }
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
  if (const FormatInfo* format = registry.format_for(spec.path, {}, writing)) return *format;
  if (spec.path == "-" || !spec.format.empty() || (writing && spec.path.starts_with("/dev/"))) {
    return registry.raw_format(writing);
  }
  reject(fmt::format("cannot tell the format of '{}' from its extension", spec.path),
         fmt::format("use one of {}; or for raw samples, give a 'format' such as ci16_le",
                     known_extensions(registry, false, writing)));
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }
std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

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
  file_.reporter.warn = [](wf_context* context, const char* message) { of(context).warn(or_empty(message)); };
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
  file_.extension = [](wf_context*, const char* name) -> const void* {
    static constexpr wf_file_loss loss{sizeof loss, 0, [](wf_context* context, std::int64_t start, std::int64_t count) {
                                         of(context).note_loss(start, count);
                                       }};
    return or_empty(name) == WF_FILE_LOSS ? &loss : nullptr;
  };
}

Losses DataFile::losses() {
  const std::lock_guard lock(mutex_);
  return losses_;
}

std::int64_t DataFile::lost_samples() {
  const std::lock_guard lock(mutex_);
  return losses_.samples();
}

void DataFile::note_loss(std::int64_t start, std::int64_t count) {
  const std::lock_guard lock(mutex_);
  if (!losses_.add(start, count) || !warn_) return;
  // A bad link loses samples without end, so later warnings grow rare.
  if (++loss_reports_ > 8 && !std::has_single_bit(loss_reports_)) return;
  warn_(fmt::format("{}: {} samples from index {} were lost, and are zeros ({} so far)", spec_.path, count, start,
                    losses_.samples()),
        {});
}

void DataFile::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (warn_) warn_(text.find(spec_.path) != std::string::npos ? text : fmt::format("{}: {}", spec_.path, text), {});
}

void DataFile::fall_silent() {
  const std::lock_guard lock(mutex_);
  warn_ = nullptr;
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

std::array<Axis*, WF_MAX_RANK> DataFile::axis_pointers(std::vector<Axis>& axes) {
  axes.resize(WF_MAX_RANK, plain_axis());
  std::array<Axis*, WF_MAX_RANK> pointers{};
  std::transform(axes.begin(), axes.end(), pointers.begin(), [](Axis& axis) { return &axis; });
  return pointers;
}

}  // namespace wavefuse::core
