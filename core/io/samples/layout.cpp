#include "io/samples/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "encoding/datatype.hpp"
#include "frontend/config/diagnostics.hpp"

namespace wavefuse::core {
namespace {

DType element_type(const wf_layout& layout) { return static_cast<DType>(layout.dtype); }
bool has_integer_pairs(const wf_layout& layout) { return layout.pairs != 0 && is_integer(element_type(layout)); }

}  // namespace

wf_layout plain_layout(DType dtype, const Shape& shape) {
  if (shape.size() > WF_MAX_RANK) reject(fmt::format("an array may have {} axes, not {}", WF_MAX_RANK, shape.size()));
  wf_layout layout{.size = sizeof layout, .dtype = static_cast<wf_dtype>(dtype), .scale = 1};
  for (const Extent& extent : shape) layout.shape[layout.rank++] = extent.known() ? extent.value() : -1;
  std::iota(layout.order, layout.order + layout.rank, 0);
  return layout;
}

void set_datatype(wf_layout& layout, std::string_view datatype) {
  const auto type = encoding::parse_datatype(std::string(datatype));
  if (!type) reject(fmt::format("unknown format '{}'", datatype), encoding::datatype_hint);
  layout.dtype = type->element.dtype;
  layout.pairs = type->complex ? 1 : 0;
  layout.scaled = is_integer(element_type(layout)) ? 1 : 0;
  layout.scale = type->element.scale();
  layout.offset = type->element.offset();
}

void check_layout(const wf_layout& layout) {
  const bool in_range = layout.dtype >= 0 && layout.dtype < dtype_count && layout.rank >= 0 &&
                        layout.rank <= WF_MAX_RANK && (layout.pairs == 0 || !is_complex(element_type(layout)));
  if (!in_range || !std::is_permutation(layout.order, layout.order + layout.rank,
                                        plain_layout(DType::int8, Shape(layout.rank)).order)) {
    reject("the format's plugin described an impossible array");
  }
  std::int64_t bytes = 2 * size_of(element_type(layout));
  for (int axis = 0; axis < layout.rank; ++axis) {
    if (layout.shape[axis] < -1) reject(fmt::format("a length cannot be {}", layout.shape[axis]));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(layout.shape[axis], 1), &bytes)) {
      reject(fmt::format("the shape {} is too large", to_string(logical_shape(layout))));
    }
  }
}

Shape logical_shape(const wf_layout& layout) {
  Shape shape(layout.shape, layout.shape + layout.rank);
  std::replace(shape.begin(), shape.end(), Extent(-1), Extent::open());
  return shape;
}

DType logical_dtype(const wf_layout& layout) {
  const DType element = element_type(layout);
  if (layout.pairs == 0 && layout.scaled == 0) return element;
  return floating_type(layout.pairs != 0 || is_complex(element), is_double(element));
}

DType stored_dtype(const wf_layout& layout) {
  return layout.pairs == 0 || has_integer_pairs(layout) ? element_type(layout) : complex_type(element_type(layout));
}

Shape stored_shape(const wf_layout& layout, const Shape& logical) {
  Shape shape;
  for (int position = 0; position < layout.rank; ++position) shape.push_back(logical[layout.order[position]]);
  if (has_integer_pairs(layout)) shape.emplace_back(2);
  return shape;
}

std::int64_t bytes_per_value(const wf_layout& layout) {
  return size_of(element_type(layout)) * (layout.pairs != 0 ? 2 : 1);
}

std::int64_t bytes_per_index(const wf_layout& layout, int axis) {
  std::int64_t bytes = bytes_per_value(layout);
  for (int other = 0; other < layout.rank; ++other) bytes *= other == axis ? 1 : layout.shape[other];
  return bytes;
}

int slowest_axis(const wf_layout& layout) { return layout.rank == 0 ? 0 : layout.order[0]; }

NodeId decode(Builder& builder, NodeId stored, const wf_layout& layout) {
  const auto scaled = [&](NodeId x, bool complex) {
    if (layout.scaled == 0) return x;
    if (layout.offset != 0) {
      const NodeId offset = complex ? builder.scalar({layout.offset, layout.offset}) : builder.scalar(layout.offset);
      x = builder.map(WF_MAP_SUBTRACT, {x, offset});
    }
    return builder.map(WF_MAP_MULTIPLY, {x, builder.scalar(layout.scale)});
  };
  NodeId value = stored;
  if (has_integer_pairs(layout)) {
    const Shape shape(builder[stored].shape.begin(), builder[stored].shape.end() - 1);
    const auto part = [&](int which) { return builder.reshape(builder.slice(stored, -1, which, 1), shape); };
    value = builder.map(WF_MAP_COMPLEX, {part(0), part(1)});
  }
  value = scaled(value, is_complex(builder[value].dtype));
  if (std::is_sorted(layout.order, layout.order + layout.rank)) return value;
  Axes positions(layout.rank);
  for (int position = 0; position < layout.rank; ++position) positions[layout.order[position]] = position;
  return builder.transpose(value, positions);
}

NodeId encode(Builder& builder, NodeId value, const wf_layout& layout) {
  const auto element = [&](NodeId x) {
    if (layout.scaled != 0) {
      x = builder.map(WF_MAP_MULTIPLY, {x, builder.scalar(1 / layout.scale)});
      x = builder.map(WF_MAP_ADD, {x, builder.scalar(layout.offset)});
    }
    return builder.cast(x, stored_dtype(layout));
  };
  if (!has_integer_pairs(layout)) return element(value);
  Shape shape = builder[value].shape;
  shape.emplace_back(1);
  const auto part = [&](int op) { return builder.reshape(builder.map(op, {value}), shape); };
  return element(builder.concat({part(WF_MAP_REAL), part(WF_MAP_IMAG)}, -1));
}

}  // namespace wavefuse::core
