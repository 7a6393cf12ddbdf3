#include "io/source.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "frontend/config/params.hpp"
#include "frontend/config/text.hpp"
#include "io/generated.hpp"
#include "io/samples/layout.hpp"
#include "io/stack_reader.hpp"

namespace wavefuse::core {
namespace {

std::shared_ptr<FileReader> open_file(const Registry& registry, FileSpec spec, const Replacement& replacement,
                                      const Warn& warn) {
  if (replacement.opened) {
    // A source says for itself what may change in its address.
    if (replacement.opened->is_tunable()) spec.path = replacement.opened->spec().path;
    if (replacement.opened->spec() != spec)
      reject(fmt::format("the file of '{}' cannot change during a run", spec.name));
    return replacement.opened;
  }
  std::shared_ptr<FileReader> reader = StackReader::is_pattern(spec.path)
                                           ? std::make_shared<StackReader>(registry, spec, warn)
                                           : std::make_shared<FileReader>(registry, spec, warn);
  reader->open();
  return reader;
}

// Integers of the entry's `format` are decoded, with I and Q along the last axis. Any other array is taken as it is.
void describe_array(InputSource& source, const ArraySpec& array, const InputEntry& entry) {
  for (const std::int64_t length : array.sizes) {
    if (length < 0) reject(fmt::format("a length cannot be {}", length));
  }
  if (!array.strides.empty() && array.strides.size() != array.sizes.size()) reject("each axis needs one stride");
  source.layout = plain_layout(array.dtype, shape_of(array.sizes));
  source.strides = array.strides;
  source.coding = array.coding;
  if (!entry.format || !is_integer(array.dtype) || array.coding != Coding::plain) return;
  wf_layout decoded = source.layout;
  at_location(entry.format.location(), [&] { set_datatype(decoded, entry.format.text); });
  if (decoded.dtype != source.layout.dtype) return;
  if (decoded.pairs != 0) {
    if (array.sizes.empty() || array.sizes.back() % 2 != 0) {
      reject(fmt::format("as {}, the last axis holds I and Q in turn, so its length must be even", entry.format.text));
    }
    if (array.sizes.size() > 1 && array.sizes.back() == 2) {
      --decoded.rank;
    } else {
      decoded.shape[decoded.rank - 1] /= 2;
      if (!array.strides.empty()) source.strides.insert(source.strides.end() - 1, 2 * array.strides.back());
    }
  }
  source.layout = decoded;
}

// Like a pipe's, the axis that grows is stored first.
void open_last_axis(InputSource& source) {
  wf_layout& layout = source.layout;
  if (layout.rank == 0 || !source.strides.empty()) reject("a block must be dense, and have at least one axis");
  layout.shape[layout.rank - 1] = -1;
  std::rotate(layout.order, layout.order + layout.rank - 1, layout.order + layout.rank);
  source.pushed = true;
}

void set_step(Axis& axis, double step, std::string_view unit, bool replaced) {
  if (replaced && axis.stated != 0) return;
  axis.stated = 1;
  axis.step = step;
  set_unit(axis, unit);
}

double positive(const Yaml& scalar, const Scope& earlier) {
  const double value = earlier.real(scalar, no_value);
  if (value <= 0) reject_at(scalar.location(), fmt::format("this must be above 0, not {}", value));
  return value;
}

void apply_steps(InputSource& source, const InputEntry& entry, bool replaced, const Scope& earlier) {
  std::vector<Axis>& axes = source.axes;
  axes.resize(source.layout.rank, plain_axis());
  if (entry.rate) {
    const double rate = positive(entry.rate, earlier);
    if (!axes.empty()) set_step(axes.back(), 1 / rate, "s", replaced);
  }
  if (entry.center && !axes.empty() && !(replaced && axes.back().centre != 0)) {
    axes.back().centre = earlier.real(entry.center, no_value);
  }
  if (!entry.spacing) return;
  const auto steps = entry.spacing.is(Yaml::Kind::list) ? entry.spacing.items : std::vector(axes.size(), entry.spacing);
  if (steps.size() != axes.size() && !replaced) {
    reject_at(entry.spacing.location(),
              fmt::format("'spacing' has {} steps, but the input has {} axes", steps.size(), axes.size()));
  }
  for (std::size_t back = 1; back <= std::min(steps.size(), axes.size()); ++back) {
    set_step(axes[axes.size() - back], positive(steps[steps.size() - back], earlier), "", replaced);
  }
}

void apply_offset(wf_layout& layout, const InputEntry& entry, bool replaced, const Scope& earlier) {
  if (!entry.offset) return;
  const double offset = earlier.real(entry.offset, no_value);
  if (layout.scaled == 0 && !replaced) {
    reject_at(entry.offset.location(), "'offset' applies to audio and IQ integers, which this input does not hold",
              "subtract it with the 'convert' stage");
  }
  wf_layout meant = layout;
  if (replaced && entry.format) set_datatype(meant, entry.format.text);
  const bool suits = entry.format ? meant.dtype == layout.dtype : layout.offset != 0;
  if (layout.scaled != 0 && (!replaced || suits)) layout.offset = offset;
}

}  // namespace

FileSpec split_selection(const std::string& text) {
  const std::size_t mark = text.rfind('#');
  if (mark == std::string::npos || access(text.c_str(), F_OK) == 0) return {.path = text};
  return {.path = text.substr(0, mark), .select = text.substr(mark + 1)};
}

FileSpec replacing(const std::string& text, FileSpec entry) {
  const FileSpec given = split_selection(text);
  entry.path = given.path;
  entry.inherited = WF_INHERITED_FORMAT | (given.select.empty() ? WF_INHERITED_SELECT : 0);
  if (!given.select.empty()) entry.select = given.select;
  return entry;
}

InputSource open_source(const InputEntry& entry, const Replacement& replacement, int position, const Scope& earlier,
                        const Registry& registry, const Warn& warn) {
  InputSource source{.name = entry.name, .location = entry.location};
  const bool replaced = replacement.file || replacement.array;
  const FileSpec spec{entry.file.text, entry.name, entry.select.text, entry.format.text};
  if (replacement.array) {
    source.origin = "the caller";
    describe_array(source, *replacement.array, entry);
    if (replacement.pushed) open_last_axis(source);
  } else if (replacement.file) {
    FileSpec given = replacing(*replacement.file, spec);
    if (!scheme_of(given.path).empty()) given.path = interpolated({.text = given.path}, earlier.params());
    source.origin = given.path;
    source.file = open_file(registry, given, replacement, warn);
  } else if (entry.file) {
    at_location(entry.file.location(), [&] { source.file = open_file(registry, spec, replacement, warn); });
    source.origin = spec.path;
    source.convert_to = entry.dtype;
  } else if (entry.values) {
    source.origin = "listed values";
    list_values(source, entry, earlier, warn);
  } else if (entry.generate) {
    source.origin = "generated";
    at_location(entry.shape.location(), [&] {
      source.layout = plain_layout(DType::float32, generated_shape(entry, earlier));
      check_layout(source.layout);
    });
  } else {
    reject(fmt::format("input '{}' has no source", entry.name),
           fmt::format("give it 'file', 'values' or 'generate', or pass -i {}=FILE", entry.name));
  }
  if (source.file) {
    source.layout = source.file->layout();
    source.axes = source.file->axes();
  }
  apply_steps(source, entry, replaced, earlier);
  if (entry.generate && !replaced) describe_generator(source, entry, position, earlier, warn);
  apply_offset(source.layout, entry, replaced, earlier);
  if (source.file) source.file->check(source.tuning());
  return source;
}

std::optional<double> InputSource::rate() const {
  if (axes.empty() || axes.back().stated == 0 || std::string_view(axes.back().unit) != "s") return std::nullopt;
  // 1 / (1 / rate) can miss a whole number by a few bits.
  const double rate = 1 / std::abs(axes.back().step);
  return std::abs(rate - std::round(rate)) <= 1e-12 * rate ? std::round(rate) : rate;
}

void limit_duration(std::vector<InputSource>& sources, double seconds) {
  if (!(seconds > 0)) reject(fmt::format("a duration must be above 0, not {}", seconds));
  const bool live = std::ranges::any_of(sources, &InputSource::is_open);
  bool limited = false;
  for (InputSource& source : sources) {
    const std::optional<double> rate = source.rate();
    if (!rate || source.is_open() != live) continue;
    const auto length = static_cast<std::int64_t>(std::clamp(std::round(seconds * *rate), 1.0, 0x1p62));
    if (source.file && live) source.file->end_at(length);
    if (!live) source.used = length;
    limited = true;
  }
  if (!limited) reject("a duration needs a signal with a rate", "give the input a 'rate'");
}

NodeId add_source(Builder& builder, const InputSource& source, const Shape& shape) {
  const wf_layout& layout = source.layout;
  const NodeId stored = builder.input(stored_dtype(layout), stored_shape(layout, shape), source.strides);
  NodeId value = decode(builder, decoded(builder, stored, source.coding), layout);
  if (source.convert_to) value = builder.cast(value, *source.convert_to);
  for (int axis = 0; axis < layout.rank; ++axis) value = builder.with_axis(value, axis, source.axes[axis]);
  if (source.used) value = builder.slice(value, -1, 0, min(shape.back(), *source.used));
  return layout.quantity == WF_QUANTITY_UNKNOWN ? value : builder.with_quantity(value, layout.quantity);
}

}  // namespace wavefuse::core
