#include <string>
#include <vector>

#include "plugin.hpp"
#include "wavefuse/sdk/functions.hpp"

namespace wavefuse::plugins {

struct Convert {
  static constexpr auto doc =
      "Compute (x - offset) * scale in another dtype. To integers it rounds half to even and saturates.";
  Param<optional<std::string>> dtype{"dtype",
                                     {},
                                     "The result's dtype. The default is the one that the input computes in.",
                                     {.primary = true, .choices = dtype_names()}};
  Param<double> offset{"offset", 0, "Subtracted first."};
  Param<double> scale{"scale", 1, "Multiplies the difference."};

  Array operator()(Array x) const {
    const bool narrow = dtype && dtype->ends_with("float16");
    const DType target = narrow ? DType::float32 : dtype ? named(*dtype) : computing_type(x, x.dtype());
    if (offset != 0 || scale != 1) {
      if (real_type(target) == DType::float64) x = cast(x, computing_type(x, target));
      x = (x - offset) * scale;
    }
    if (narrow) return *dtype == "float16" ? float16(x) : bfloat16(x);
    return cast(x, target);
  }

  static DType computing_type(Array x, DType precision) {
    return x.is_complex() ? complex_type(precision) : real_type(precision);
  }
  static std::vector<const char*> dtype_names() {
    std::vector<const char*> names;
    for (wf_dtype type = WF_INT8; type <= WF_COMPLEX128; ++type) names.push_back(name_of(DType{type}));
    names.insert(names.end(), {"float16", "bfloat16"});
    return names;
  }
  static DType named(const std::string& name) {
    wf_dtype type = WF_INT8;
    while (name != name_of(DType{type})) ++type;
    return DType{type};
  }
};
WAVEFUSE_PLUGIN(stage<Convert>("convert"))

}  // namespace wavefuse::plugins
