#include "target/cpu/fft/vector_fft.hpp"

#include <algorithm>
#include <bit>

#include "ir/dtype.hpp"
#include "target/cpu/fft/unit_roots.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

using Roots = std::vector<std::complex<double>>;

std::int64_t value_bytes(const TileTransform& transform) { return size_of(floating_type(true, transform.wide)); }

std::vector<TileTransform::Dimension> all_dimensions(const TileTransform& transform) {
  std::vector<TileTransform::Dimension> all = transform.axes;
  all.insert(all.end(), transform.batch.begin(), transform.batch.end());
  return all;
}

// The table that `Lines` describes, for a transform of `length` values with `lanes` of them to a line.
class RootTable {
 public:
  RootTable(std::int64_t length, std::int64_t lanes) : length_(length), lanes_(lanes), unit_(length) {
    add(length / lanes, 0);
  }

  Roots roots;

 private:
  // For the `count` lines whose results start at line `first`.
  void add(std::int64_t count, std::int64_t first) {
    const int radix = radix_for(count);
    for (int point = 1; point < radix && count < length_; ++point) {
      for (std::int64_t lane = 0; lane < lanes_; ++lane) {
        roots.push_back(unit_.power(first * lanes_ + lane, point * count / radix));
      }
    }
    for (int k = 0; k < radix && count > fewest_lines; ++k) add(count / radix, first + k * (length_ / lanes_ / count));
  }

  std::int64_t length_;
  std::int64_t lanes_;
  UnitRoots unit_;
};

Roots untangling_roots(std::int64_t length) {
  const UnitRoots unit(length);
  Roots roots;
  for (std::int64_t k = 1; k <= length / 4; ++k) roots.push_back(unit.power(1, k + length / 4));
  return roots;
}

std::shared_ptr<HostBuffer> rounded(const Roots& roots, bool wide) {
  auto table = std::make_shared<HostBuffer>(roots.size() * size_of(floating_type(true, wide)));
  with_floating_part(floating_type(true, wide), [&]<class T>(T) {
    std::transform(roots.begin(), roots.end(), reinterpret_cast<std::complex<T>*>(table->data()),
                   [](std::complex<double> root) { return std::complex<T>(root); });
  });
  return table;
}

}  // namespace

bool VectorFft::takes(const TileTransform& transform) {
  const std::int64_t lanes = line_bytes / value_bytes(transform);
  const auto fills_lines = [&](const TileTransform::Dimension& each) {
    return each.input_stride == 1 && each.length % lanes == 0;
  };
  const auto is_long_enough = [&](const TileTransform::Dimension& axis) {
    return takes_column_length(axis.length) && (axis.input_stride != 1 || axis.length >= fewest_lines * lanes);
  };
  return use_avx2() && (transform.kind == FftKind::forward || transform.kind == FftKind::inverse) &&
         std::ranges::any_of(all_dimensions(transform), fills_lines) &&
         std::ranges::all_of(transform.axes, is_long_enough);
}

bool VectorFft::takes_real_rows(const TileTransform& transform) {
  return takes(transform) && transform.axes.back().input_stride == 1 &&
         transform.axes.back().length * value_bytes(transform) >= 2 * fewest_lines * line_bytes;
}

bool VectorFft::takes_real_length(std::int64_t length, bool wide) {
  return takes_real_rows({FftKind::forward, wide, {{length, 1, 1}}});
}

bool VectorFft::takes_column_length(std::int64_t length) {
  return std::has_single_bit(static_cast<std::uint64_t>(length)) && length >= fewest_lines;
}

VectorFft::VectorFft(const TileTransform& transform) {
  for (std::size_t axis = transform.axes.size(); axis-- > 0;) passes_.push_back(pass_along(transform, axis));
}

VectorFft::Pass VectorFft::pass_along(const TileTransform& transform, std::size_t axis) {
  const std::int64_t bytes = value_bytes(transform);
  std::vector<Loop> loops;
  for (const auto& [length, stride, unused] : all_dimensions(transform)) {
    loops.push_back(stride == 1 ? Loop{length * bytes / line_bytes, line_bytes} : Loop{length, stride * bytes});
  }
  const Loop lines = loops[axis];
  loops.erase(loops.begin() + static_cast<std::ptrdiff_t>(axis));
  std::ranges::sort(loops, std::greater(), &Loop::stride);

  if (loops.empty()) loops.push_back({1, 0});

  const bool is_row = transform.axes[axis].input_stride == 1;
  const bool is_real = is_row && transform.real_rows;
  const std::int64_t length = transform.axes[axis].length;
  const RootTable table(is_real ? length / 2 : length, is_row ? line_bytes / bytes : 1);
  const std::shared_ptr<HostBuffer> roots = rounded(table.roots, transform.wide);
  if (is_row) prepare_row_roots(transform.wide, roots->data(), std::ssize(roots->span()) / line_bytes);
  if (is_real) {
    const RealRows kind = transform.kind == FftKind::forward        ? RealRows::to_whole
                          : transform.kind == FftKind::real_forward ? RealRows::to_half
                                                                    : RealRows::from_half;
    return {real_row_loop(transform.wide, kind),
            {lines.count / 2, lines.stride},
            std::move(loops),
            roots,
            rounded(untangling_roots(length), transform.wide)};
  }
  return {(is_row ? row_loop : column_loop)(transform.wide, transform.kind == FftKind::inverse), lines,
          std::move(loops), roots};
}

void VectorFft::run(std::byte* data, std::byte* work) const {
  for (const Pass& pass : passes_) {
    const Loop inner = pass.loops.back();
    run_from(pass, 0,
             {data, pass.lines.count, pass.lines.stride, inner.count, inner.stride, pass.roots->data(), work,
              pass.untangling_roots ? pass.untangling_roots->data() : nullptr});
  }
}

void VectorFft::run_from(const Pass& pass, std::size_t depth, Lines lines) {
  if (depth + 1 == pass.loops.size()) return pass.transform(lines);
  for (std::int64_t i = 0; i < pass.loops[depth].count; ++i, lines.data += pass.loops[depth].stride) {
    run_from(pass, depth + 1, lines);
  }
}

}  // namespace wavefuse::core::cpu
