// The built-in formats that link a library. Each is slow to load, and a build or a machine may lack it.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace wavefuse::core {

struct OptionalFormat {
  std::string_view plugin;                     // as in libwavefuse_format_NAME.so
  std::array<std::string_view, 4> extensions;  // or schemes
  std::string_view packages;
};

inline constexpr std::array<OptionalFormat, 9> optional_formats{{
    {"audio", {".wav", ".wave", ".rf64", ".flac"}, "libsndfile1-dev"},
    {"fits", {".fits", ".fit", ".fts", ".fz"}, "libcfitsio-dev"},
    {"hdf5", {".h5", ".hdf5", ".hdf"}, "libhdf5-dev"},
    {"mat", {".mat"}, "libmatio-dev"},
    {"npz", {".npz"}, "libzip-dev"},
    {"png", {".png"}, "libpng-dev and libcairo2-dev"},
    {"soapy", {"soapy://"}, "libsoapysdr-dev"},
    {"tiff", {".tif", ".tiff", ".btf"}, "libtiff-dev"},
    {"zmq", {"zmq+sub://", "zmq+pull://", "zmq+pub://", "zmq+push://"}, "libzmq3-dev"},
}};

// Both give null if there is none.
inline const OptionalFormat* optional_format_for(std::string_view extension) {
  const auto* found = std::ranges::find_if(optional_formats, [&](const OptionalFormat& each) {
    return !extension.empty() && std::ranges::count(each.extensions, extension) != 0;
  });
  return found == optional_formats.end() ? nullptr : found;
}

inline const OptionalFormat* optional_format_in(const std::string& file) {
  const auto* found = std::ranges::find_if(optional_formats, [&](const OptionalFormat& each) {
    return file.ends_with("/libwavefuse_format_" + std::string(each.plugin) + ".so");
  });
  return found == optional_formats.end() ? nullptr : found;
}

}  // namespace wavefuse::core
