// Overlap-save with the taps in parts. A block that a chunk leaves unfinished is transformed with zeros for the rest,
// and again by the next chunk, so no result waits for a later sample.
#include "ir/ops/delay_line.hpp"

#include <array>
#include <cstring>

#include "ir/ops/part_spectra.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/steps/vectors.hpp"
#include "target/cpu/strips/blocks.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

using std::int64_t;

constexpr int64_t stripe_bytes = op::PartSpectra::stripe_bytes;

// One row's spectra. Those of the parts and the ring are (stripes, parts), and the chunk's own are (blocks, stripes).
struct Spectra {
  const std::byte* taps;
  std::byte* ring;  // block j lies at j % parts
  std::byte* own;
  std::byte* sums;  // laid out as `own`
  int64_t stripes;
  int64_t parts;
  int64_t first_block;
  int64_t blocks;
};

// Part p meets the block p before. A stripe of all parts stays in the first-level cache for all of the chunk's blocks.
template <class T>
void sum_products(Spectra spectra) {
  constexpr int vectors = stripe_bytes / sizeof(Vector<T>);
  const auto [taps, ring, own, sums, stripes, parts, first_block, blocks] = spectra;
  const int64_t newest_slot = floor_mod(first_block - 1, parts);
  for (int64_t stripe = 0; stripe < stripes; ++stripe) {
    for (int64_t block = 0; block < blocks; ++block) {
      std::array<Vector<T>, vectors> alike{};
      std::array<Vector<T>, vectors> crossed{};
      for (int64_t part = 0, slot = newest_slot; part < parts; ++part) {
        const std::byte* samples = part <= block ? own + ((block - part) * stripes + stripe) * stripe_bytes
                                                 : ring + (stripe * parts + slot) * stripe_bytes;
        if (part > block) slot = slot == 0 ? parts - 1 : slot - 1;
#pragma GCC unroll 4
        for (int64_t i = 0; i < vectors; ++i) {
          Vector<T> x;
          Vector<T> h;
          x.load(reinterpret_cast<const T*>(samples) + i * Vector<T>::lanes);
          h.load(reinterpret_cast<const T*>(taps + (stripe * parts + part) * stripe_bytes) + i * Vector<T>::lanes);
          alike[i].value += x.value * h.value;
          h.swap_parts();
          crossed[i].value += x.value * h.value;
        }
      }
#pragma GCC unroll 4
      for (int64_t i = 0; i < vectors; ++i) {
        alike[i].join_products(crossed[i]);
        alike[i].store(reinterpret_cast<T*>(sums + (block * stripes + stripe) * stripe_bytes) + i * Vector<T>::lanes);
      }
    }
  }
}

// Of one row, from buffer 0 to buffer 1.
StepRunner row_transform(DType samples, int64_t length, bool forward) {
  const bool is_real = !is_complex(samples);
  const int64_t bins = is_real ? length / 2 + 1 : length;
  const Buffer signal{.dtype = samples, .count = length};
  const Buffer spectrum{.dtype = complex_type(samples), .count = bins};
  const std::vector<Buffer> buffers{forward ? signal : spectrum, forward ? spectrum : signal};
  const FftKind kind = forward   ? (is_real ? FftKind::real_forward : FftKind::forward)
                       : is_real ? FftKind::real_inverse
                                 : FftKind::inverse;
  const LibraryFft fft{kind, {0}, {0, {buffers[0].count}}, {1, {buffers[1].count}}};
  return kernel_runner(transform_kernels(fft, buffers).front(), buffers, 1, false);
}

class DelayLineRunner {
 public:
  DelayLineRunner(const OperationStep& step, DType dtype)
      : step_(step),
        line_(*step.op.as<op::DelayLine>()),
        size_(size_of(dtype)),
        length_(step.inputs[0].sizes[line_.axis]),
        inner_(dense_strides(step.inputs[0].sizes)[line_.axis]),
        stripes_(step.inputs[1].sizes[1]),
        parts_(step.inputs[1].sizes[2]),
        most_blocks_(ceil_div(length_ - 1, line_.block) + 1),
        forward_(row_transform(dtype, 2 * line_.block, true)),
        inverse_(row_transform(dtype, 2 * line_.block, false)),
        copy_(Mover(dtype).copy),
        sum_products_(with_floating_part(dtype, []<class T>(T) { return fastest<sum_products<T>>(); })) {}

  // The transforms' own, then the samples, and then two sets of spectra.
  int64_t work_bytes() const { return transform_bytes() + sample_bytes() + 2 * most_blocks_ * spectrum_bytes(); }

  void operator()(Run& run, int64_t row, void* work) const {
    const auto first = static_cast<int64_t>(*data_of<double>(run, step_.inputs[2]));
    const int64_t block = line_.block;
    const int64_t lead = first % block;  // of the first block's samples, those that earlier chunks had
    const int64_t row_start = (row / inner_ * length_ * inner_ + row % inner_) * size_;
    std::byte* const state = data_of<std::byte>(run, step_.inputs[3]) + row * step_.inputs[3].sizes[1] * size_;
    std::byte* const samples = static_cast<std::byte*>(work) + transform_bytes();
    const Spectra spectra{
        data_of<std::byte>(run, step_.inputs[1]) + row % step_.inputs[1].sizes[0] * parts_ * spectrum_bytes(),
        state + 2 * block * size_,
        samples + sample_bytes(),
        samples + sample_bytes() + most_blocks_ * spectrum_bytes(),
        stripes_,
        parts_,
        first / block,
        ceil_div(lead + length_, block)};
    Run transforms{run.pool, {nullptr, nullptr}, std::vector<Frame>(1), static_cast<std::byte*>(work)};
    const auto transform = [&](const StepRunner& runner, std::byte* from, std::byte* to) {
      transforms.buffers = {from, to};
      runner.run(transforms);
    };

    // They begin one block before the first.
    std::byte* const fresh = std::copy_n(state, (block + lead) * size_, samples);
    copy(fresh, 1, data_of<std::byte>(run, step_.inputs[0]) + row_start, inner_, length_);
    std::fill(fresh + length_ * size_, samples + (spectra.blocks + 1) * block * size_, std::byte{0});
    for (int64_t i = 0; i < spectra.blocks; ++i) {
      std::memset(spectra.own + (i + 1) * spectrum_bytes() - stripe_bytes, 0, stripe_bytes);
      transform(forward_, samples + i * block * size_, spectra.own + i * spectrum_bytes());
    }
    sum_products_(spectra);

    const int64_t whole_blocks = (lead + line_.checkpoint) / block;
    std::copy_n(samples + whole_blocks * block * size_, (block + (lead + line_.checkpoint) % block) * size_, state);
    for (int64_t i = 0; i < whole_blocks; ++i) keep(spectra, i);

    for (int64_t i = 0; i < spectra.blocks; ++i) {
      transform(inverse_, spectra.sums + i * spectrum_bytes(), samples);
      const Range wanted = overlap({i * block - lead, (i + 1) * block - lead}, {0, length_});
      copy(data_of<std::byte>(run, step_.outputs[0]) + row_start + wanted.begin * inner_ * size_, inner_,
           samples + (block + (lead + wanted.begin) % block) * size_, 1, wanted.size());
    }
  }

 private:
  int64_t transform_bytes() const { return std::max(forward_.scratch_bytes, inverse_.scratch_bytes); }
  int64_t sample_bytes() const { return (most_blocks_ + 1) * line_.block * size_; }
  int64_t spectrum_bytes() const { return stripes_ * stripe_bytes; }

  void copy(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride, int64_t count) const {
    copy_({to, {0, to_stride}, from, {0, from_stride}, 1, static_cast<int>(count)});
  }

  void keep(const Spectra& spectra, int64_t block) const {
    std::byte* const slot = spectra.ring + (spectra.first_block + block) % parts_ * stripe_bytes;
    for (int64_t stripe = 0; stripe < stripes_; ++stripe) {
      std::memcpy(slot + stripe * parts_ * stripe_bytes, spectra.own + (block * stripes_ + stripe) * stripe_bytes,
                  stripe_bytes);
    }
  }

  OperationStep step_;
  op::DelayLine line_;
  int64_t size_;  // of a sample
  int64_t length_;
  int64_t inner_;  // rows that lie side by side
  int64_t stripes_;
  int64_t parts_;
  int64_t most_blocks_;  // that a chunk touches
  StepRunner forward_;
  StepRunner inverse_;
  MoveLoop copy_;
  void (*sum_products_)(Spectra);
};

StepRunner delay_line_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const Sizes& state = step.inputs.at(3).sizes;
  const DelayLineRunner runner(step, buffers[step.outputs[0].buffer].dtype);
  return Shares(state[0], state[1], runner.work_bytes()).runner(runner);
}

}  // namespace

const StepCode delay_line_step{delay_line_runner, nullptr};

}  // namespace wavefuse::core::cpu
