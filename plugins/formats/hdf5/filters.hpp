// The filters that compress a dataset's chunks.
#pragma once

#ifdef WAVEFUSE_HAS_LZF
extern "C" {
#include <lzf.h>
}
#endif

#include <array>
#include <cerrno>
#include <string>

#include "formats/hdf5/library.hpp"

namespace wavefuse::plugins {

// h5py's own filter, which HDF5 does not have. Its third parameter is the size of a chunk.
inline void add_lzf_filter() {
#ifdef WAVEFUSE_HAS_LZF
  constexpr H5Z_filter_t lzf = 32000;
  const H5Z_func_t expand = [](unsigned, std::size_t count, const unsigned* parameters, std::size_t bytes,
                               std::size_t* capacity, void** chunk) -> std::size_t {
    for (std::size_t room = count > 2 && parameters[2] > 0 ? parameters[2] : *capacity; room > 0 && room >> 32 == 0;
         room *= 2) {
      void* const expanded = H5allocate_memory(room, false);
      if (expanded == nullptr) break;
      const unsigned size = lzf_decompress(*chunk, bytes, expanded, room);
      const bool cramped = size == 0 && errno == E2BIG;
      H5free_memory(size == 0 ? expanded : std::exchange(*chunk, expanded));
      if (size > 0) *capacity = room;
      if (!cramped) return size;
    }
    return 0;
  };
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, lzf, 0, 1, "lzf", nullptr, nullptr, expand};
  // A Python program may have h5py's there already.
  unsigned abilities = 0;
  if (H5Zget_filter_info(lzf, &abilities) < 0) H5Zregister(&filter);
#endif
}

// Fails on a filter that HDF5 cannot undo. Its own message would name only a folder of plugins.
inline void require_filters(hid_t properties, const std::string& failure) {
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 40> name{};
    std::size_t parameters = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, &parameters, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    fail(text(failure, ": it is compressed with filter ", filter, " (", name.data(), "), which is not installed"),
         "set HDF5_PLUGIN_PATH to a folder that has the filter, or save the data with gzip");
  }
}

}  // namespace wavefuse::plugins
