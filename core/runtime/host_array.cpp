#include "runtime/host_array.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "graph/error.hpp"

namespace wavefuse::core {
namespace {

template <class To>
To narrowed(double value, double if_nan, std::int64_t& saturated) {
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else {
    using Limits = std::numeric_limits<To>;
    value = std::nearbyint(std::isnan(value) ? if_nan : value);
    const bool low = value < static_cast<double>(Limits::min());
    const bool high = value >= static_cast<double>(Limits::max()) + 1;
    saturated += low || high ? 1 : 0;
    return low ? Limits::min() : high ? Limits::max() : static_cast<To>(value);
  }
}

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes) : bytes_(bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : 256;
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, rounded)));
  if (!data_) {
    throw Error(Fault::running,
                "out of host memory: cannot allocate " + format_bytes(static_cast<std::int64_t>(bytes)));
  }
  if (alignment == huge_page) madvise(data_.get(), rounded, MADV_HUGEPAGE);
}

void HostBuffer::resize(std::size_t bytes) {
  if (bytes > bytes_) {
    HostBuffer larger(bytes);
    std::copy_n(data_.get(), bytes_, larger.data_.get());
    data_ = std::move(larger.data_);
  }
  bytes_ = bytes;
}

Number number_at(DType dtype, ConstHostSpan data, std::size_t index) {
  return with_part_type(dtype, [&]<class Part>(Part) {
    const auto parts = parts_of<Part>(data);
    if constexpr (std::is_integral_v<Part>) {
      return Number::integer(parts[index]);
    } else {
      return is_complex(dtype) ? Number{{parts[2 * index], parts[2 * index + 1]}, true} : Number::real(parts[index]);
    }
  });
}

std::int64_t convert_parts(DType from_type, ConstHostSpan from, DType to_type, HostSpan to, double scale,
                           double offset) {
  const std::size_t total = from.size() / size_of(from_type) * (is_complex(from_type) ? 2 : 1);
  std::array<double, 1024> block{};
  std::int64_t saturated = 0;
  for (std::size_t start = 0; start < total; start += block.size()) {
    const std::size_t count = std::min(block.size(), total - start);
    with_part_type(from_type, [&]<class Part>(Part) {
      const auto parts = parts_of<Part>(from).subspan(start, count);
      std::transform(parts.begin(), parts.end(), block.begin(),
                     [&](Part part) { return static_cast<double>(part) / scale + offset; });
    });
    with_part_type(to_type, [&]<class Part>(Part) {
      std::transform(block.begin(), block.begin() + count, reinterpret_cast<Part*>(to.data()) + start,
                     [&](double value) { return narrowed<Part>(value, offset, saturated); });
    });
  }
  return saturated;
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

}  // namespace wavefuse::core
