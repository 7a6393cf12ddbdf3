// Where an input's samples come from.
#pragma once

#include <optional>

#include "frontend/config/config.hpp"
#include "frontend/registry/scope.hpp"
#include "io/file_reader.hpp"
#include "io/samples/coding.hpp"
#include "io/samples/samples.hpp"

namespace wavefuse::core {

// An array that a caller will bind in place of an input's own source.
struct ArraySpec {
  DType dtype = DType::float32;
  Sizes sizes;
  Sizes strides;                  // in elements; empty for dense C order
  Coding coding = Coding::plain;  // with any other, the dtype is its carrier
  friend auto operator<=>(const ArraySpec&, const ArraySpec&) = default;
};

// A graph takes it as a buffer of stored_dtype(layout) and stored_shape(layout, ...).
struct InputSource {
  std::string name;
  Location location;
  std::string origin;  // in words, such as the file's path
  wf_layout layout{};
  std::vector<Axis> axes;
  std::optional<DType> convert_to;   // after decoding
  Sizes strides;                     // of a caller's array
  Coding coding = Coding::plain;     // the same
  std::optional<std::int64_t> used;  // how much of its last axis, if not all

  // One of these holds the samples, unless they are a caller's.
  std::shared_ptr<FileReader> file;
  std::shared_ptr<const Graph> generator;  // it has no inputs and one output
  std::shared_ptr<HostBuffer> stored;
  bool pushed = false;  // a caller gives it in blocks

  // Samples a second along its last axis, if that is time.
  std::optional<double> rate() const;
  SourceTuning tuning() const { return {origin, rate().value_or(0), axes.empty() ? 0 : axes.back().centre}; }
  // Whether its length is known only at its end.
  bool is_open() const { return layout.rank > 0 && layout.shape[layout.order[0]] < 0; }
  bool comes_in_order() const { return !stored && (pushed || (file && (file->flags() & WF_READ_SEEKS) == 0)); }
};

// What takes the place of an entry's own source: a file or an array, or neither.
struct Replacement {
  std::optional<std::string> file;  // FILE or FILE#SELECT
  std::optional<ArraySpec> array;
  bool pushed = false;                 // `array` is only the first of many dense blocks, along its last axis
  std::shared_ptr<FileReader> opened;  // the reader to go on with, in a run that is under way
};

// `earlier` holds the inputs above this one, for their sizes. `position` is the default seed.
InputSource open_source(const InputEntry& entry, const Replacement& replacement, int position, const Scope& earlier,
                        const Registry& registry, const Warn& warn);

// Ends the live sources after so many seconds of signal. If there are none, it shortens each that has a rate.
void limit_duration(std::vector<InputSource>& sources, double seconds);

// Splits FILE#SELECT, unless a file of that very name exists.
FileSpec split_selection(const std::string& text);
// An entry's file, replaced by FILE or FILE#SELECT.
FileSpec replacing(const std::string& text, FileSpec entry);

// Adds the source as the graph's next input, and returns it as stages see it. `shape` is its logical shape.
NodeId add_source(Builder& builder, const InputSource& source, const Shape& shape);

}  // namespace wavefuse::core
