// Whether the channels of an audio file are I and Q.
#pragma once

#include <string>

#include "formats/common/datatype.hpp"

namespace wavefuse::plugins {

// `select` decides, then the entry's own `format`, then the file's auxi chunk, then a format that was written for
// another file.
inline bool holds_iq(const File& file, int channels, DType stored, bool has_auxi) {
  const std::string name = "'" + file.path() + "'";
  const std::string select = lower_case(file.select());
  if (select == "channels") return false;
  if (select == "iq" && channels % 2 == 0) return true;
  if (select == "iq" && !file.inherits_select()) {
    fail(text(name, " has ", channels, channels == 1 ? " channel" : " channels", ", and I and Q come in pairs"), {},
         "select");
  }

  // 24 bits are read as 32.
  std::string spelled = file.format();
  if (const std::size_t at = spelled.find("24"); at != std::string::npos) spelled.replace(at, 2, "32");
  const optional<Datatype> type = Datatype::find(spelled);
  const bool complex = type && type->complex;
  if (channels % 2 != 0) {
    if (complex)
      file.warn(text(name, " has an odd number of channels, so it is read as real and not as ", file.format()));
    return false;
  }
  if (type && !file.inherits_format()) {
    if (complex && type->part != stored)
      file.warn(
          text(name, " does not hold ", file.format(), " samples: reading I and Q in the type that its header gives"));
    return complex;
  }
  if (has_auxi && complex) return true;
  const bool iq = has_auxi || (complex && type->part == stored);
  if (has_auxi || complex) {
    file.warn(text(
        name, " is read as ", iq ? "I and Q" : "real channels",
        has_auxi ? ", since it has an SDR program's auxi chunk" : text(", and the input's format is ", file.format()),
        "; say which with 'select: iq' or 'select: channels', or with FILE#iq"));
  }
  return iq;
}

}  // namespace wavefuse::plugins
