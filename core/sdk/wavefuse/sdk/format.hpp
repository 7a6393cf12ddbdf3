// Turns a class into a file format. It has a Reader, a Writer, or both:
//
//   struct Example {
//     static constexpr auto doc = "One line.";
//     static constexpr std::array extensions{".ex"};
//
//     struct Reader {
//       explicit Reader(const File&);
//       const Layout& layout() const;
//       // Fills `data` with `count` indices of `axis` in stored order, and returns fewer only at the end.
//       std::int64_t read(int axis, std::int64_t start, std::int64_t count, void* data);
//       // Optional. Without WF_READ_SEEKS, reads are consecutive ranges of the slowest stored axis.
//       std::uint32_t flags() const;
//       // Optional, if `read` may wait. Makes it return as at the end, now and later. It may be called from any
//       // thread or a signal handler, so it only sets an atomic flag or writes to a pipe.
//       void cancel() noexcept;
//     };
//     // Optional, for files that hold several arrays: calls File::found for each.
//     static void list(const File&);
//
//     // Fails if the array cannot be stored. Otherwise changes the layout to the one that `append` wants.
//     static void negotiate(const File&, Layout&);
//     struct Writer {
//       Writer(const File&, const Layout&);
//       // Adds `count` indices of the slowest stored axis.
//       void append(std::int64_t count, const void* data);
//       // Finishes the file. If the writer is destroyed without this, the host discards what it wrote.
//       void commit();
//       // Optional. The next `append` starts at this index. Under MPI, each process then writes its own ranges.
//       void seek(std::int64_t index);
//     };
//   };
#pragma once

#include <cstdint>

#include "wavefuse/sdk/file.hpp"

namespace wavefuse::sdk {

namespace detail {

template <class Format>
concept Readable = requires {
  typename Format::Reader;
};
template <class Format>
concept Writable = requires {
  typename Format::Writer;
};
template <class Format>
concept Listable = requires(const File& file) {
  Format::list(file);
};
template <class Writer>
concept Seekable = requires(Writer& writer) {
  writer.seek(std::int64_t{});
};
template <class Reader>
concept HasFlags = requires(const Reader& reader) {
  reader.flags();
};

template <class Reader>
concept Cancellable = requires(Reader& reader) {
  reader.cancel();
};

// What stands behind a wf_reader or a wf_writer.
template <class Object>
struct Opened {
  const wf_file* file;
  Object object;

  static Opened& from(void* handle) { return *static_cast<Opened*>(handle); }
  template <class Handle>
  static void destroy(Handle* handle) {
    delete &from(handle);
  }
};

template <class Reader>
wf_status open_reader(const wf_file* file, wf_layout* layout, wf_axis* const* axes, std::uint32_t* flags,
                      wf_reader** result) {
  Opened<Reader>* opened = nullptr;
  const wf_status status = guarded(file->reporter, [&] {
    opened = new Opened<Reader>{file, Reader(File(*file))};
    const Layout& found = opened->object.layout();
    copy_sized(*layout, to_abi(found));
    for (int axis = 0; axis < found.rank() && !found.axes.empty(); ++axis) {
      copy_sized<wf_axis>(*axes[axis], found.axes.at(axis));
    }
    *flags = 0;
    if constexpr (HasFlags<Reader>) *flags = opened->object.flags();
  });
  if (status == WF_OK) {
    *result = reinterpret_cast<wf_reader*>(opened);
  } else {
    delete opened;
  }
  return status;
}

template <class Reader>
static const void* reader_extension(const char* name) {
  static constexpr wf_format_cancel cancel{sizeof cancel, 0,
                                           [](wf_reader* handle) { Opened<Reader>::from(handle).object.cancel(); }};
  return std::string_view(name) == WF_FORMAT_CANCEL ? &cancel : nullptr;
}

template <class Format>
void set_reader(wf_format& table) {
  using Held = Opened<typename Format::Reader>;
  table.open = open_reader<typename Format::Reader>;
  table.read = [](wf_reader* handle, std::int32_t axis, std::int64_t start, std::int64_t count, void* data,
                  std::int64_t* got) {
    Held& held = Held::from(handle);
    return guarded(held.file->reporter, [&] { *got = held.object.read(axis, start, count, data); });
  };
  table.close = Held::destroy;
  if constexpr (Cancellable<typename Format::Reader>) table.extension = reader_extension<typename Format::Reader>;
}

template <class Format>
void set_writer(wf_format& table) {
  using Writer = typename Format::Writer;
  using Held = Opened<Writer>;
  table.negotiate = [](const wf_file* file, wf_layout* layout, const wf_axis* const* axes) {
    return guarded(file->reporter, [&] {
      Layout wanted = from_abi(*layout, axes);
      Format::negotiate(File(*file), wanted);
      copy_sized(*layout, to_abi(wanted));
    });
  };
  table.create = [](const wf_file* file, const wf_layout* layout, const wf_axis* const* axes, wf_writer** result) {
    return guarded(file->reporter, [&] {
      *result = reinterpret_cast<wf_writer*>(new Held{file, Writer(File(*file), from_abi(*layout, axes))});
    });
  };
  table.append = [](wf_writer* handle, std::int64_t count, const void* data) {
    Held& held = Held::from(handle);
    return guarded(held.file->reporter, [&] { held.object.append(count, data); });
  };
  table.commit = [](wf_writer* handle) {
    Held& held = Held::from(handle);
    const wf_status status = guarded(held.file->reporter, [&] { held.object.commit(); });
    Held::destroy(handle);
    return status;
  };
  table.abort = Held::destroy;
  if constexpr (Seekable<Writer>) {
    table.seek = [](wf_writer* handle, std::int64_t index) {
      Held& held = Held::from(handle);
      return guarded(held.file->reporter, [&] { held.object.seek(index); });
    };
  }
}

}  // namespace detail

// An entry for WAVEFUSE_PLUGIN. Extensions are in lower case, with the dot.
template <class Format>
wf_format format(const char* name) {
  wf_format table{};
  table.size = sizeof table;
  table.name = name;
  table.doc = Format::doc;
  table.extensions = Format::extensions.data();
  table.extension_count = static_cast<std::int32_t>(Format::extensions.size());
  if constexpr (detail::Readable<Format>) detail::set_reader<Format>(table);
  if constexpr (detail::Writable<Format>) detail::set_writer<Format>(table);
  if constexpr (detail::Listable<Format>) {
    table.list = [](const wf_file* file) {
      return detail::guarded(file->reporter, [&] { Format::list(File(*file)); });
    };
  }
  return table;
}

}  // namespace wavefuse::sdk
