#include <zip.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "formats/common/descriptors.hpp"
#include "formats/common/npy_header.hpp"
#include "formats/common/variables.hpp"

namespace wavefuse::plugins {

class NpzArchive {
 public:
  explicit NpzArchive(const File& file) : path_(file.path()), size_(InputFile(path_).size()) {
    int code = 0;
    archive_.reset(zip_open(path_.c_str(), ZIP_RDONLY, &code));
    if (!archive_) {
      zip_error_t error;
      zip_error_init_with_code(&error, code);
      const std::string cause = zip_error_strerror(&error);
      zip_error_fini(&error);
      fail(text("'", path_, "' cannot be read as .npz: ", cause));
    }
    for (int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
      const char* const found = zip_get_name(archive_.get(), i, 0);
      const std::string name = found != nullptr ? found : "";
      if (name.ends_with(".npy")) names_.push_back(name.substr(0, name.size() - 4));
    }
  }

  const std::vector<std::string>& names() const { return names_; }

  // Reads a member's header, and its values too unless `data` is null.
  Layout load(const std::string& name, Bytes* data) const {
    const std::string member = name + ".npy";
    const std::string place = path_ + "#" + name;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> input(zip_fopen(archive_.get(), member.c_str(), 0),
                                                                  zip_fclose);
    zip_stat_t status;
    if (!input || zip_stat(archive_.get(), member.c_str(), 0, &status) != 0) {
      fail(text("cannot read '", place, "': ", zip_strerror(archive_.get())));
    }
    const auto next = [&](int64_t bytes, void* to) {
      const int64_t got = zip_fread(input.get(), to, bytes);
      if (got < 0) fail(text("cannot read '", place, "': ", zip_file_strerror(input.get())));
      return got;
    };
    const NpyHeader header(place, next);
    const std::uint64_t possible = size_ * (status.comp_method == ZIP_CM_STORE ? 1 : deflate_ratio);
    const int64_t held = static_cast<int64_t>(std::min<std::uint64_t>(status.size, possible)) - header.data_offset;
    if (header.data_bytes > held) fail_short(place, header.data_bytes, held);
    if (data == nullptr) return header.layout;

    data->resize(header.data_bytes * header.widening());
    const int64_t got = next(header.data_bytes, data->data());
    if (got != header.data_bytes) fail_short(place, header.data_bytes, got);
    char beyond = 0;
    next(1, &beyond);  // the checksum is tested at the end
    header.decode(data->data(), got);
    return header.layout;
  }

 private:
  std::string path_;
  int64_t size_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  std::vector<std::string> names_;
};

struct Npz {
  static constexpr auto doc = "Archives of NumPy arrays, compressed or not. `select` picks one.";
  static constexpr std::array extensions{".npz"};

  struct Reader : LoadedReader {
    explicit Reader(const File& file) {
      const NpzArchive archive(file);
      layout_ = archive.load(archive.names()[choose_variable(file, archive.names(), file.select())], &data_);
    }
  };

  static void list(const File& file) {
    const NpzArchive archive(file);
    for (const std::string& name : archive.names()) {
      try {
        file.found(name, archive.load(name, nullptr));
      } catch (const std::runtime_error& unreadable) {
        file.warn(unreadable.what());
      }
    }
  }
};
WAVEFUSE_PLUGIN(format<Npz>("npz"))

}  // namespace wavefuse::plugins
