// Where an input's samples come from.
#pragma once

#include <optional>

#include "config/config.hpp"
#include "registry/scope.hpp"
#include "runtime/data_file.hpp"
#include "runtime/samples.hpp"

namespace wavefuse::core {

// An array that a caller will bind in place of an input's own source.
struct ArraySpec {
  DType dtype = DType::float32;
  Sizes sizes;
  Sizes strides;  // in elements; empty for dense C order
  friend auto operator<=>(const ArraySpec&, const ArraySpec&) = default;
};

// A graph takes it as a buffer of stored_dtype(layout) and stored_shape(layout, ...).
struct InputSource {
  std::string name;
  Location location;
  std::string origin;  // in words, such as the file's path
  wf_layout layout{};
  std::vector<Axis> axes;
  std::optional<DType> convert_to;  // after decoding
  Sizes strides;                    // of a caller's array

  // One of these holds the samples, unless they are a caller's.
  std::shared_ptr<FileReader> file;
  std::shared_ptr<const Graph> generator;  // it has no inputs and one output
  std::shared_ptr<HostBuffer> stored;
};

// What takes the place of an entry's own source. At most one is set.
struct Replacement {
  std::optional<std::string> file;  // FILE or FILE#SELECT
  std::optional<ArraySpec> array;
};

// `earlier` holds the inputs above this one, for their sizes. `position` is the default seed.
InputSource open_source(const InputEntry& entry, const Replacement& replacement, int position, const Scope& earlier,
                        const Registry& registry, const Warn& warn);

// Splits FILE#SELECT, unless a file of that very name exists.
FileSpec split_selection(const std::string& text);
// An entry's file, replaced by FILE or FILE#SELECT.
FileSpec replacing(const std::string& text, FileSpec entry);

// Adds the source as the graph's next input, and returns it as stages see it. `shape` is its logical shape.
NodeId add_source(Builder& builder, const InputSource& source, const Shape& shape);

}  // namespace wavefuse::core
