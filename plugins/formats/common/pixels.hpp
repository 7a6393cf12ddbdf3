// What the formats for images share.
#pragma once

#include "formats/common/datatype.hpp"

namespace wavefuse::plugins {

// Gives the pixels the type of the entry's `format`, if it has one. They are rounded and clipped, but never scaled.
inline void store_pixels(const File& file, Layout& layout) {
  layout.order.clear();
  const optional<Datatype> inherited = Datatype::find(file.format());
  const bool suits = inherited && inherited->complex == is_complex(layout.dtype);
  if (file.format().empty() || (file.inherits_format() && !suits)) return;
  const Datatype type = Datatype::named(file.format());
  if (type.complex != is_complex(layout.dtype) || (type.complex && is_integer(type.part))) {
    fail(text("'", file.path(), "' cannot hold the ", name_of(layout.dtype), " values of '", file.name(), "' as ",
              file.format()),
         type.complex ? "use a real format, such as ru16_le" : "take the real part or the magnitude", "format");
  }
  layout.dtype = type.complex ? complex_type(type.part) : type.part;
}

}  // namespace wavefuse::plugins
