#include <array>

#include "formats/hdf5/reader.hpp"
#include "formats/hdf5/writer.hpp"

namespace wavefuse::plugins {

struct Hdf5 {
  static constexpr auto doc = "HDF5 datasets. `select` gives the dataset's path.";
  static constexpr std::array extensions{".h5", ".hdf5", ".hdf"};
  using Reader = Hdf5Reader;
  using Writer = Hdf5Writer;

  static void list(const File& file) { Hdf5Reader::list(file); }
  // It takes any type, and chunks along any axis.
  static void negotiate(const File& /*file*/, Layout& /*layout*/) {}
};
WAVEFUSE_PLUGIN(format<Hdf5>("hdf5"))

}  // namespace wavefuse::plugins
