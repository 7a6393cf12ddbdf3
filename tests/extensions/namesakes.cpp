// Stages and a format with the names of built-in ones.
#include "wavefuse/sdk.hpp"

namespace {

using namespace wavefuse::sdk;

struct OwnCumsum {
  static constexpr auto doc = "The built-in stage of this name, plus 100.";

  Array operator()(Array x) const { return call("cumsum", {x}) + 100; }
};

struct Caller {
  static constexpr auto doc = "Whichever stage is called cumsum.";

  Array operator()(Array x) const { return call("cumsum", {x}); }
};

struct OwnText {
  static constexpr auto doc = "Every file holds the number 42.";
  static constexpr std::array extensions{".csv"};

  struct Reader {
    explicit Reader(const File& /*file*/) {}
    const Layout& layout() const { return stored; }
    static std::int64_t read(int /*axis*/, std::int64_t /*start*/, std::int64_t /*count*/, void* data) {
      *static_cast<float*>(data) = 42;
      return 1;
    }

    Layout stored{.shape = {1}};
  };
};

}  // namespace

WAVEFUSE_PLUGIN(stage<OwnCumsum>("cumsum"), stage<Caller>("calls_cumsum"), format<OwnText>("text"))
