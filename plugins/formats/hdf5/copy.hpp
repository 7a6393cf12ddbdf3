#pragma once

#include <string>

#include "formats/common/earlier_file.hpp"
#include "formats/hdf5/library.hpp"

namespace wavefuse::plugins {

// Copies a file byte for byte, which keeps whatever it holds, and opens the copy for writing.
inline Hdf5Id open_copy(const EarlierFile& earlier, const LibraryOutput& output, const std::string& failure) {
  // This fails on a file that is damaged or that a program is writing, and keeps writers out meanwhile.
  const Hdf5Id original(H5Fopen(earlier.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (original < 0) earlier.refuse(hdf5_fault());
  OutputFile copy = output.extended();
  earlier.copy(0, earlier.size(), copy);
  copy.finish();
  return Hdf5Id(checked(H5Fopen(output.path().c_str(), H5F_ACC_RDWR, H5P_DEFAULT), failure));
}

}  // namespace wavefuse::plugins
