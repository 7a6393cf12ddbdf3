#include <cufftXt.h>

#include "target/cuda/runner.hpp"

namespace wavefuse::core::cuda {
namespace {

constexpr auto planning = "planning a cuFFT transform";
constexpr auto running = "running a cuFFT transform";

cufftType type_of(FftKind kind, bool wide) {
  if (kind == FftKind::real_forward) return wide ? CUFFT_D2Z : CUFFT_R2C;
  if (kind == FftKind::real_inverse) return wide ? CUFFT_Z2D : CUFFT_C2R;
  return wide ? CUFFT_Z2Z : CUFFT_C2C;
}

class CufftRunner final : public Runner {
 public:
  CufftRunner(Resources& resources, const Plan& plan, const LibraryFft& fft)
      : context_(resources.context()),
        fft_(fft),
        input_(plan.buffers[fft.input.buffer]),
        output_(plan.buffers[fft.output.buffer]) {
    const Sizes& sizes = fft.kind == FftKind::real_inverse ? fft.output.sizes : fft.input.sizes;
    const auto first = sizes.begin() + fft.axes.front();
    const auto last = sizes.begin() + fft.axes.back() + 1;
    const std::int64_t before = element_count(Sizes(sizes.begin(), first));
    const std::int64_t after = element_count(Sizes(last, sizes.end()));
    // Transforms over middle axes are batched along the axes after them, with a call for each index before.
    calls_ = after > 1 ? before : 1;
    const cufftType type = type_of(fft.kind, is_double(input_.dtype));
    Sizes geometry(first, last);
    geometry.insert(geometry.end(), {type, before / calls_, after});
    plan_ = &resources.fft_plan(geometry);
    if (plan_->handle) return;

    plan_->handle = context_.new_fft_plan();
    check(WAVEFUSE_CALL(cufft, cufftSetAutoAllocation)(*plan_->handle, 0), planning);
    std::vector<long long> lengths(first, last);
    long long* const layout = after > 1 ? lengths.data() : nullptr;
    std::size_t work_bytes = 0;
    check(WAVEFUSE_CALL(cufft, cufftMakePlanMany64)(*plan_->handle, static_cast<int>(lengths.size()), lengths.data(),
                                                    layout, after, 1, layout, after, 1, type,
                                                    after > 1 ? after : before, &work_bytes),
          planning);
    plan_->work_bytes = static_cast<std::int64_t>(work_bytes);
  }

  void enqueue(const Frame& frame, cudaStream_t stream) override {
    const cufftHandle handle = *plan_->handle;
    // A new stream may have an old one's handle.
    if (std::exchange(plan_->stream, stream) != nullptr || stream != nullptr) {
      check(WAVEFUSE_CALL(cufft, cufftSetStream)(handle, stream), running);
    }
    if (plan_->work_bytes > 0 && std::exchange(plan_->work_area, frame.work_area) != frame.work_area) {
      check(WAVEFUSE_CALL(cufft, cufftSetWorkArea)(handle, frame.work_area), running);
    }

    auto* const input = static_cast<std::byte*>(frame.buffers[fft_.input.buffer]);
    auto* const output = static_cast<std::byte*>(frame.buffers[fft_.output.buffer]);
    std::byte* const from = aligned(input, input_, frame.lane);
    std::byte* const to = aligned(output, output_, frame.lane);
    if (from != input) check(cudaMemcpyAsync(from, input, input_.bytes(), cudaMemcpyDeviceToDevice, stream), running);
    const bool forward = fft_.kind == FftKind::forward || fft_.kind == FftKind::real_forward;
    for (std::int64_t call = 0; call < calls_; call++) {
      const std::int64_t offset = call * (input_.bytes() / calls_);
      check(WAVEFUSE_CALL(cufft, cufftXtExec)(handle, from + offset, to + offset,
                                              forward ? CUFFT_FORWARD : CUFFT_INVERSE),
            running);
    }
    if (to != output) check(cudaMemcpyAsync(output, to, output_.bytes(), cudaMemcpyDeviceToDevice, stream), running);
  }

  std::int64_t work_area_bytes() const override { return plan_->work_bytes; }

 private:
  // cuFFT wants real data aligned as complex data is, which a slice of the caller's array may not be.
  std::byte* aligned(std::byte* data, const Buffer& buffer, int lane) {
    if (reinterpret_cast<std::uintptr_t>(data) % size_of(complex_type(buffer.dtype)) == 0) return data;
    Context::Owned<void*>& staging = staging_[lane];
    if (!staging) staging = context_.allocate(buffer.bytes());
    return static_cast<std::byte*>(staging.get());
  }

  Context context_;
  const LibraryFft& fft_;
  const Buffer& input_;
  const Buffer& output_;
  Resources::FftPlan* plan_;
  std::int64_t calls_;
  std::map<int, Context::Owned<void*>> staging_;
};

}  // namespace

std::unique_ptr<Runner> cufft_runner(Resources& resources, const Plan& plan, const LibraryFft& fft) {
  return std::make_unique<CufftRunner>(resources, plan, fft);
}

}  // namespace wavefuse::core::cuda
