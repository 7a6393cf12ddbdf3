#include "target/cuda/spread_transform.hpp"

#include <cufftXt.h>

#include <algorithm>
#include <complex>

#include "ir/error.hpp"
#include "target/cuda/context.hpp"
#include "target/cuda/libraries.hpp"

namespace wavefuse::core::cuda {
namespace {

constexpr auto planning_spread = "planning a transform over several GPUs";
constexpr auto running_spread = "running a transform over several GPUs";

void check_rules(const SpreadShape& shape, std::size_t gpus) {
  const Sizes& sizes = shape.sizes;
  if (gpus > 16) reject("cuFFT takes at most 16 GPUs");
  if (sizes.size() > 3) reject("cuFFT takes at most 3 axes");
  if (*std::min_element(sizes.begin(), sizes.end()) < 32) reject("cuFFT needs every axis to be at least 32 long");
  if (std::ranges::any_of(sizes, [](std::int64_t n) { return largest_prime_factor(n) > 127; }))
    reject("cuFFT takes no prime factor above 127");
  if (shape.real && sizes.back() % 2 != 0) reject("cuFFT needs a real transform's last axis to be even");
}

class XtTransform final : public SpreadTransform {
 public:
  XtTransform(std::vector<int> devices, SpreadShape shape)
      : devices_(std::move(devices)), shape_(std::move(shape)), contexts_(devices_.begin(), devices_.end()) {
    const Context::Scope scope(contexts_.front());
    if (shape_.real) {
      forward_ = make_plan(shape_.wide ? CUFFT_D2Z : CUFFT_R2C);
      inverse_ = make_plan(shape_.wide ? CUFFT_Z2D : CUFFT_C2R);
    } else {
      forward_ = inverse_ = make_plan(shape_.wide ? CUFFT_Z2Z : CUFFT_C2C);
    }
    cudaLibXtDesc* data = nullptr;
    check(WAVEFUSE_CALL(cufft, cufftXtMalloc)(*forward_, &data, CUFFT_XT_FORMAT_INPLACE), planning_spread);
    data_ = contexts_.front().own(data, WAVEFUSE_CALL(cufft, cufftXtFree));
  }

  DeviceSpan share(int index) const override {
    return DeviceSpan(reinterpret_cast<std::uintptr_t>(data_->descriptor->data[index]), data_->descriptor->size[index]);
  }

  void fill_share(int index, DeviceSpan from) override {
    const Context::Scope scope(contexts_[index]);
    check(cudaMemcpy(pointer(share(index)), pointer(from), from.bytes(), cudaMemcpyDeviceToDevice), running_spread);
    check(cudaDeviceSynchronize(), running_spread);
  }

  void forward() override { execute(*forward_, CUFFT_FORWARD, CUFFT_XT_FORMAT_INPLACE_SHUFFLED); }

  void inverse() override {
    for (const std::int64_t bin : {std::int64_t{0}, shape_.sizes.back() / 2}) {
      if (shape_.real) shape_.wide ? make_hermitian<double>(bin) : make_hermitian<float>(bin);
    }
    execute(*inverse_, CUFFT_INVERSE, CUFFT_XT_FORMAT_INPLACE);
  }

 private:
  std::shared_ptr<cufftHandle> make_plan(cufftType type) {
    std::shared_ptr<cufftHandle> plan = contexts_.front().new_fft_plan();
    check(WAVEFUSE_CALL(cufft, cufftXtSetGPUs)(*plan, static_cast<int>(devices_.size()), devices_.data()),
          planning_spread);
    const std::vector<int> n(shape_.sizes.begin(), shape_.sizes.end());
    std::vector<std::size_t> work_bytes(devices_.size());
    check(n.size() == 2 ? WAVEFUSE_CALL(cufft, cufftMakePlan2d)(*plan, n[0], n[1], type, work_bytes.data())
                        : WAVEFUSE_CALL(cufft, cufftMakePlan3d)(*plan, n[0], n[1], n[2], type, work_bytes.data()),
          planning_spread);
    return plan;
  }

  void synchronize() const {
    for (const Context& context : contexts_) {
      const Context::Scope scope(context);
      check(cudaDeviceSynchronize(), running_spread);
    }
  }

  void execute(cufftHandle plan, int direction, cufftXtSubFormat expected) {
    const Context::Scope scope(contexts_.front());
    synchronize();
    check(WAVEFUSE_CALL(cufft, cufftXtExecDescriptor)(plan, data_.get(), data_.get(), direction), running_spread);
    synchronize();
    if (data_->subFormat != expected)
      throw Error(Fault::running, "cuFFT left its data in an order that it does not document");
  }

  // cuFFT's result is undefined unless the DC and Nyquist planes are Hermitian. NumPy uses their Hermitian part. A
  // value's mirror image lies on another GPU, and the planes are small, so this is done on the host.
  template <class T>
  void make_hermitian(std::int64_t bin) {
    using Value = std::complex<T>;
    const std::int64_t planes = shape_.sizes[0];
    const bool flat = shape_.sizes.size() == 2;  // then the bins are what is shared out, and a plane is a column
    const std::int64_t rows = flat ? 1 : shape_.sizes[1];
    const std::int64_t bins = shape_.sizes.back() / 2 + 1;
    const auto each_share = [&](const auto& visit) {
      for (int index = 0; index < std::ssize(devices_); ++index) {
        const Context::Scope scope(contexts_[index]);
        const std::int64_t first = share_start(flat ? bins : rows, index, std::ssize(devices_));
        const std::int64_t count = share_start(flat ? bins : rows, index + 1, std::ssize(devices_)) - first;
        auto* const data = static_cast<Value*>(pointer(share(index)));
        std::vector<Value> values(planes * (flat ? 1 : count));
        if (!flat) visit(data + bin, bins * sizeof(Value), values, first, count);
        if (flat && bin >= first && bin < first + count)
          visit(data + (bin - first), count * sizeof(Value), values, 0, 1);
      }
    };
    std::vector<Value> whole(planes * rows);
    each_share([&](const Value* device, std::size_t pitch, std::vector<Value>& values, std::int64_t first,
                   std::int64_t count) {
      check(cudaMemcpy2D(values.data(), sizeof(Value), device, pitch, sizeof(Value), values.size(),
                         cudaMemcpyDeviceToHost),
            running_spread);
      for (std::int64_t i = 0; i < planes; ++i) std::copy_n(&values[i * count], count, &whole[i * rows + first]);
    });
    each_share([&](Value* device, std::size_t pitch, std::vector<Value>& values, std::int64_t first,
                   std::int64_t count) {
      for (std::int64_t at = 0; at < planes * count; ++at) {
        const std::int64_t i = at / count;
        const std::int64_t j = first + at % count;
        values[at] = (whole[i * rows + j] + std::conj(whole[(planes - i) % planes * rows + (rows - j) % rows])) / T{2};
      }
      check(cudaMemcpy2D(device, pitch, values.data(), sizeof(Value), sizeof(Value), values.size(),
                         cudaMemcpyHostToDevice),
            running_spread);
    });
  }

  std::vector<int> devices_;
  SpreadShape shape_;
  std::vector<Context> contexts_;
  std::shared_ptr<cufftHandle> forward_;
  std::shared_ptr<cufftHandle> inverse_;
  Context::Owned<cudaLibXtDesc*> data_;
};

}  // namespace

std::unique_ptr<SpreadTransform> spread_transform(const std::vector<int>& devices, const SpreadShape& shape) {
  check_rules(shape, devices.size());
  return std::make_unique<XtTransform>(devices, shape);
}

}  // namespace wavefuse::core::cuda
