#include <SoapySDR/Device.hpp>
#include <SoapySDR/Errors.hpp>

#include "formats/live/receiver.hpp"

namespace wavefuse::plugins {

struct Soapy {
  static constexpr auto doc = "A radio through SoapySDR, tuned to the input's `rate` and `center`.";
  static constexpr std::array extensions{"soapy://"};

  static Datatype datatype_of(const File& file) {
    return Datatype::named(file.format().empty() || file.inherits_format() ? "cf32_le" : file.format());
  }

  static std::string stream_format(const File& file) {
    static const std::map<std::string, std::string> names{
        {"cf32_le", "CF32"}, {"cf64_le", "CF64"}, {"ci16_le", "CS16"}, {"ci8", "CS8"}, {"cu8", "CU8"}};
    const auto found = names.find(datatype_of(file).name());
    if (found == names.end())
      fail("a radio cannot give that format", "choose from: cf32_le, cf64_le, ci16_le, ci8, cu8");
    return found->second;
  }

  using Radio = std::shared_ptr<SoapySDR::Device>;

  class Reader : public Receiver {
   public:
    explicit Reader(const File& file)
        : Receiver(file, {"gain", "antenna", "channel"}, datatype_of(file)),
          format_(stream_format(file)),
          channel_(address().whole("channel", 0, 1023).value_or(0)) {}

    void check(const Tuning& tuning) const { const RadioTuning checked(tuning, retuned(tuning)); }

    void tune(const Tuning& tuning) {
      const RadioTuning wanted(tuning, retuned(tuning));
      if (started()) {
        // A setting that the radio refuses must not cost the recording.
        try {
          apply(wanted);
        } catch (const std::exception& error) {
          file().warn(text("the radio could not be retuned: ", error.what()));
        }
        return;
      }
      open(wanted.rate);
      apply(wanted);
      const std::shared_ptr<SoapySDR::Stream> stream(radio_->setupStream(SOAPY_SDR_RX, format_, {channel_}),
                                                     [radio = radio_](SoapySDR::Stream* each) {
                                                       radio->deactivateStream(each);
                                                       radio->closeStream(each);
                                                     });
      if (const int code = radio_->activateStream(stream.get()); code != 0)
        fail(text("the radio does not start: ", SoapySDR::errToStr(code)));
      start(tuning, [this, radio = radio_, stream, rate = wanted.rate] { receive(*radio, stream.get(), rate); });
    }

   private:
    void open(double rate) {
      radio_ = {SoapySDR::Device::make(address().place()), [](auto* each) { SoapySDR::Device::unmake(each); }};
      if (channel_ >= radio_->getNumChannels(SOAPY_SDR_RX)) fail(text("the radio has no channel ", channel_));
      if (const optional<std::string> antenna = address().word("antenna"))
        radio_->setAntenna(SOAPY_SDR_RX, channel_, *antenna);
      radio_->setSampleRate(SOAPY_SDR_RX, channel_, rate);
      const double given = radio_->getSampleRate(SOAPY_SDR_RX, channel_);
      if (!(std::abs(given - rate) <= 1e-6 * rate))
        fail(text("the radio gives ", given, " samples a second, and not ", rate),
             "give the input a 'rate' that it has");
    }

    void apply(const RadioTuning& wanted) {
      if (!last_ || wanted.center != last_->center) radio_->setFrequency(SOAPY_SDR_RX, channel_, wanted.center);
      if (!last_ || wanted.gain != last_->gain) {
        if (radio_->hasGainMode(SOAPY_SDR_RX, channel_)) radio_->setGainMode(SOAPY_SDR_RX, channel_, !wanted.gain);
        if (wanted.gain) radio_->setGain(SOAPY_SDR_RX, channel_, *wanted.gain);
      }
      last_ = wanted;
    }

    // Only the times of the samples around an overflow tell its size.
    void receive(SoapySDR::Device& radio, SoapySDR::Stream* stream, double rate) const {
      const std::size_t most = std::max<std::size_t>(radio.getStreamMTU(stream), 1 << 14);
      Bytes bytes(most * sample_bytes());
      const std::array<void*, 1> buffers{bytes.data()};
      GapAllowance allowance(rate * static_cast<double>(sample_bytes()));
      optional<long long> last_time;  // NOLINT(google-runtime-int)
      int64_t since = 0;              // samples, from that time
      bool overflowed = false;
      for (int flags = 0; !cancelled() && (flags & SOAPY_SDR_END_BURST) == 0;) {
        long long time = 0;  // NOLINT(google-runtime-int)
        const int count = radio.readStream(stream, buffers.data(), most, flags = 0, time, 100'000);
        overflowed = overflowed || count == SOAPY_SDR_OVERFLOW;
        if (count == SOAPY_SDR_TIMEOUT || count == SOAPY_SDR_OVERFLOW || count == 0) continue;
        if (count < 0) fail(text("the radio failed: ", SoapySDR::errToStr(count)));
        const bool timed = (flags & SOAPY_SDR_HAS_TIME) != 0;
        if (std::exchange(overflowed, false)) {
          const double passed = timed && last_time ? static_cast<double>(time - *last_time) * 1e-9 * rate : -1;
          const double missing =
              (std::round(passed) - static_cast<double>(since)) * static_cast<double>(sample_bytes());
          if (allowance.spend(missing, seconds_now())) {
            backlog().skip(static_cast<int64_t>(missing));
          } else {
            file().warn("the radio dropped samples and does not say how many, so later ones come too early");
          }
        }
        if (timed) last_time = time;
        since = timed ? count : since + count;
        allowance.arrived(count * sample_bytes(), seconds_now());
        backlog().put(std::span(bytes).first(count * sample_bytes()), false);
      }
    }

    std::string format_;
    std::size_t channel_;
    Radio radio_;
    optional<RadioTuning> last_;
  };
};
WAVEFUSE_PLUGIN(source<Soapy>("soapy"))

}  // namespace wavefuse::plugins
