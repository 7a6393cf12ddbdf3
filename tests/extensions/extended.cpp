// Every extension, through the SDK. extended.c does the same in plain C.
#include <poll.h>

#include <atomic>

#include "wavefuse/sdk.hpp"

namespace {

using namespace wavefuse::sdk;

struct Parts {
  static constexpr auto doc = "The real part, the imaginary part and the magnitude.";

  std::array<Array, 3> operator()(Array x) const { return {real(x), imag(x), abs(x)}; }
};

struct SecondPart {
  static constexpr auto doc = "The second result of another stage.";

  Array operator()(Array x) const { return results_of("parts", 2, {x})[1]; }
};

struct Live {
  static constexpr auto doc = "Gives 1 to 20, loses 5 to 7 and 12, and ends, or with a `select` waits to be cancelled.";
  static constexpr std::array extensions{".live"};

  class Reader {
   public:
    explicit Reader(const File& file) : file_(file) {}
    const Layout& layout() const { return layout_; }
    void cancel() noexcept { cancelled_ = true; }

    std::int64_t read(int /*axis*/, std::int64_t start, std::int64_t count, void* data) {
      const std::int64_t got = std::min(count, 20 - start);
      for (std::int64_t i = start; i < start + got; ++i) {
        if (i >= 4 && i < 7) file_.lost(4, 3);
        if (i == 11) file_.lost(11, 1);
        static_cast<float*>(data)[i - start] = (i >= 4 && i < 7) || i == 11 ? 0 : static_cast<float>(i + 1);
      }
      if (got == count || file_.select().empty()) return got;
      file_.warn("waiting");
      while (!cancelled_) poll(nullptr, 0, 1);
      return got;
    }

   private:
    File file_;
    Layout layout_{.shape = {Layout::unknown}};
    std::atomic<bool> cancelled_ = false;
  };
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Parts>("parts"), stage<SecondPart>("second_part"), format<Live>("live"))
