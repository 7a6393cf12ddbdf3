// Each sample is its own index, and then the frequency in MHz plus the gain in thousandths.
// With `drop=N` it overflows by N samples at sample 3000, and with `timed=no` its samples have no times.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>

#include <atomic>
#include <cmath>
#include <complex>
#include <stdexcept>
#include <thread>

namespace {

using SoapySDR::Kwargs;

class SimulatedRadio : public SoapySDR::Device {
 public:
  explicit SimulatedRadio(Kwargs args) : drop_(std::stoi("0" + args["drop"])), timed_(args["timed"] != "no") {}

  size_t getNumChannels(int) const override { return 1; }
  void setSampleRate(int, size_t, double rate) override { rate_ = std::round(rate / 1000) * 1000; }
  double getSampleRate(int, size_t) const override { return rate_; }
  void setFrequency(int, size_t, double frequency, const Kwargs&) override { frequency_ = frequency; }
  void setGain(int, size_t, double gain) override { gain_ = gain; }

  SoapySDR::Stream* setupStream(int, const std::string& format, const std::vector<size_t>&, const Kwargs&) override {
    if (format != "CF32") throw std::runtime_error("the simulated radio has no format " + format);
    return reinterpret_cast<SoapySDR::Stream*>(this);
  }

  int readStream(SoapySDR::Stream*, void* const* buffers, size_t, int& flags, long long& time, long) override {
    constexpr int count = 500;
    if (index_ == 3000 && drop_ > 0) {
      index_ += drop_;
      return SOAPY_SDR_OVERFLOW;
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(count / rate_));
    flags = timed_ ? SOAPY_SDR_HAS_TIME : 0;
    time = std::llround(index_ * 1e9 / rate_);
    auto* const samples = static_cast<std::complex<float>*>(buffers[0]);
    for (int i = 0; i < count; ++i) samples[i] = std::complex<double>(index_++, frequency_ / 1e6 + gain_ / 1000);
    return count;
  }

 private:
  int drop_;
  bool timed_;
  double rate_ = 1;
  std::atomic<double> frequency_ = 0;
  std::atomic<double> gain_ = 0;
  int index_ = 0;
};

SoapySDR::KwargsList find(const Kwargs& args) { return {args}; }
SoapySDR::Device* make(const Kwargs& args) { return new SimulatedRadio(args); }

const SoapySDR::Registry registered("simulated", find, make, SOAPY_SDR_ABI_VERSION);

}  // namespace
