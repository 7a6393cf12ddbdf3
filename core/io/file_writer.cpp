#include "io/file_writer.hpp"

#include <algorithm>

#include "io/samples/layout.hpp"

namespace wavefuse::core {

FileWriter::FileWriter(const Registry& registry, FileSpec spec, const wf_layout& layout, std::vector<Axis> axes,
                       Warn warn)
    : DataFile(registry, std::move(spec), true, std::move(warn)), layout_(layout), axes_(std::move(axes)) {
  call(Fault::input, [&] { return format_.table.negotiate(&file_, &layout_, axis_pointers(axes_).data()); });
  call(Fault::input, [&] {
    const void* table = format_.table.extension != nullptr ? format_.table.extension(WF_FORMAT_ANNOTATE) : nullptr;
    if (table != nullptr) annotating_ = grown(*static_cast<const wf_format_annotate*>(table));
    return WF_OK;
  });
  layout_ = refilled(layout_);
  check_layout(layout_);
  check_writable(spec_.path);
}

FileWriter::~FileWriter() {
  if (writer_ != nullptr) format_.table.abort(writer_);
}

void FileWriter::create(const wf_layout& layout) {
  layout_ = layout;
  wf_writer* created = nullptr;
  call(Fault::running, [&] { return format_.table.create(&file_, &layout_, axis_pointers(axes_).data(), &created); });
  writer_ = created;
}

std::vector<std::string> FileWriter::destinations() const {
  std::vector<std::string> paths;
  for (const PendingFile& pending : pending_) {
    if (!pending.is_direct()) paths.push_back(pending.destination());
  }
  return paths;
}

std::vector<std::string> FileWriter::shareable_paths() const {
  std::vector<std::string> paths;
  if (format_.table.seek == nullptr || std::ranges::any_of(pending_, &PendingFile::is_direct)) return paths;
  for (const PendingFile& pending : pending_) paths.push_back(pending.writable_path());
  return paths;
}

void FileWriter::join(std::vector<std::string> paths) {
  borrowed_ = std::move(paths);
  create(layout_);
}

void FileWriter::seek(std::int64_t index) {
  call(Fault::running, [&] { return format_.table.seek(writer_, index); });
}

void FileWriter::append(std::int64_t count, ConstHostSpan data) {
  call(Fault::running, [&] { return format_.table.append(writer_, count, data.data()); });
}

void FileWriter::annotate(std::int64_t start, std::int64_t count, const std::string& label) {
  call(Fault::running, [&] { return annotating_.annotate(writer_, start, count, label.c_str()); });
}

void FileWriter::commit() {
  call(Fault::running, [&] { return format_.table.commit(std::exchange(writer_, nullptr)); });
  for (const PendingFile& pending : pending_) pending.flush();
}

void FileWriter::publish() {
  for (PendingFile& pending : pending_) pending.publish();
}

}  // namespace wavefuse::core
