// [a, b, ...] = wavefuse(config, x, y, ..., 'device', 'cpu', 'params', struct(...), 'plugins', path)
#include <mex.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <list>
#include <numeric>
#include <span>

#include "wavefuse/pipeline.hpp"

// Octave looks for these, which its own build script would add.
#ifdef HAVE_OCTAVE
extern "C" {
#if MX_HAS_INTERLEAVED_COMPLEX
extern const int __mx_has_interleaved_complex__ = 1;
#endif
#ifdef OCTAVE_MEX_SOVERSION
extern const int __octave_mex_soversion__ = OCTAVE_MEX_SOVERSION;
#endif
}
#endif

namespace wavefuse {
namespace {

// In the order of DType.
constexpr std::array classes{mxINT8_CLASS,   mxINT16_CLASS,  mxINT32_CLASS,  mxINT64_CLASS,
                             mxUINT8_CLASS,  mxUINT16_CLASS, mxUINT32_CLASS, mxSINGLE_CLASS,
                             mxDOUBLE_CLASS, mxSINGLE_CLASS, mxDOUBLE_CLASS};
constexpr std::size_t kept_pipelines = 8;

std::list<std::pair<std::string, Pipeline>> pipelines;  // the latest first
std::vector<std::string> warnings;

[[noreturn]] void refuse(const std::string& message) { throw Error(Error::Kind::input, "wavefuse: " + message); }

std::string text_of(const mxArray* value, const std::string& what) {
  if (!mxIsChar(value)) refuse(what + " must be text in single quotes");
  const std::unique_ptr<char, void (*)(void*)> text(mxArrayToString(value), mxFree);
  return text.get();
}

std::string as_yaml(const mxArray* value, const std::string& name) {
  if (value != nullptr && mxIsChar(value)) return text_of(value, name);
  const bool plain = value != nullptr && mxIsDouble(value) && !mxIsComplex(value) && !mxIsSparse(value);
  const bool scalar = value != nullptr && mxGetNumberOfElements(value) == 1 && !mxIsComplex(value) &&
                      (mxIsNumeric(value) || mxIsLogical(value));
  if (!plain && !scalar) refuse("the parameter '" + name + "' must be text, a real number or a vector of doubles");
  std::string text;
  for (std::size_t i = 0; i < mxGetNumberOfElements(value); ++i) {
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.17g",
                  scalar ? mxGetScalar(value) : static_cast<const double*>(mxGetData(value))[i]);
    text.append(i == 0 ? "" : ", ").append(digits.data());
  }
  return scalar ? text : "[" + text + "]";
}

Options read_options(const mxArray* const* words, int count) {
  Options options;
  options.warn = [](const std::string& message) { warnings.push_back(message); };
  for (int i = 0; i < count; i += 2) {
    const std::string name = text_of(words[i], "an option's name");
    if (i + 1 == count) refuse("the option '" + name + "' has no value");
    const mxArray* value = words[i + 1];
    if (name == "device") {
      options.device = text_of(value, "the device");
    } else if (name == "plugins") {
      options.plugins.push_back(std::filesystem::absolute(text_of(value, "a plugin's path")));
    } else if (name == "params" && mxIsStruct(value) && mxGetNumberOfElements(value) == 1) {
      for (int field = 0; field < mxGetNumberOfFields(value); ++field) {
        const std::string key = mxGetFieldNameByNumber(value, field);
        options.params[key] = as_yaml(mxGetFieldByNumber(value, 0, field), key);
      }
    } else {
      refuse("the options are 'device', 'plugins' and 'params' (a struct), not '" + name + "'");
    }
  }
  return options;
}

// A config that has been edited is loaded again.
Pipeline pipeline_for(const std::string& config, const Options& options) {
  const std::string path = std::filesystem::absolute(config);
  struct stat status {};
  stat(path.c_str(), &status);
  std::string key = path + '\0' + options.device;
  for (const std::int64_t part : {status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size}) {
    key.append(1, '\0').append(std::to_string(part));
  }
  for (const std::string& plugin : options.plugins) key.append(1, '\0').append(plugin);
  for (const auto& [name, value] : options.params) key.append(1, '\0').append(name).append("=").append(value);

  const auto found = std::find_if(pipelines.begin(), pipelines.end(), [&](auto& each) { return each.first == key; });
  if (found != pipelines.end()) {
    pipelines.splice(pipelines.begin(), pipelines, found);
  } else {
    pipelines.emplace_front(key, Pipeline(path, options));
    if (pipelines.size() > kept_pipelines) pipelines.pop_back();
  }
  return pipelines.front().second;
}

ArrayType type_of(const mxArray* array, const std::string& name) {
  const bool complex = mxIsComplex(array);
  const auto* first = classes.begin() + (complex ? static_cast<int>(DType::complex64) : 0);
  const auto* found = std::find(first, classes.end(), mxGetClassID(array));
  if (found == classes.end() || mxIsSparse(array))
    refuse("'" + name + "' must be a full array of numbers; try double()");
  ArrayType type{static_cast<DType>(found - classes.begin())};
  std::int64_t stride = 1;
  for (mwSize axis = 0; axis < mxGetNumberOfDimensions(array); ++axis) {
    type.shape.push_back(static_cast<std::int64_t>(mxGetDimensions(array)[axis]));
    type.strides.push_back(stride);
    stride *= type.shape.back();
  }
  return type;
}

// Where an array's real and imaginary parts lie, in bytes.
struct Parts {
  explicit Parts(const mxArray* array)
      : real(static_cast<std::byte*>(mxGetData(array))), step(mxGetElementSize(array)) {
#if MX_HAS_INTERLEAVED_COMPLEX
    size = mxGetClassID(array) == mxSINGLE_CLASS ? sizeof(float) : sizeof(double);
    if (!mxIsComplex(array)) size = step;
    if (mxIsComplex(array)) step = 2 * size;
    imag = mxIsComplex(array) ? real + size : nullptr;
#else
    size = step;
    imag = static_cast<std::byte*>(mxGetImagData(array));
#endif
  }

  std::byte* real;
  std::byte* imag;  // null for a real array
  std::size_t step;
  std::size_t size;
};

// Split parts are interleaved into `copy`.
const void* data_of(const mxArray* array, std::vector<std::byte>& copy) {
  const Parts parts(array);
  if (parts.imag == nullptr || parts.step != parts.size) return parts.real;
  copy.resize(2 * parts.size * mxGetNumberOfElements(array));
  for (std::size_t at = 0; 2 * at < copy.size(); at += parts.size) {
    std::memcpy(&copy[2 * at], parts.real + at, parts.size);
    std::memcpy(&copy[2 * at + parts.size], parts.imag + at, parts.size);
  }
  return copy.data();
}

// From C order to column-major. One axis becomes a row, so that time stays the last axis.
mxArray* to_host_array(const Plan::Result& result) {
  const ArrayType& type = result.type;
  const std::span data(static_cast<const std::byte*>(result.data.get()),
                       std::accumulate(type.shape.begin(), type.shape.end(), size_of(type.dtype), std::multiplies()));
  std::vector<mwSize> shape(type.shape.begin(), type.shape.end());
  while (shape.size() < 2) shape.insert(shape.begin(), 1);
  if (type.dtype > DType::complex128)
    refuse("there is no class for " + std::string(name_of(type.dtype)) + "; end with 'convert: float32'");
  mxArray* array = mxCreateNumericArray(shape.size(), shape.data(), classes.at(static_cast<int>(type.dtype)),
                                        type.dtype >= DType::complex64 ? mxCOMPLEX : mxREAL);
#if MX_HAS_INTERLEAVED_COMPLEX && defined(HAVE_OCTAVE)
  // Octave 7 leaves room for only half of an interleaved complex array.
  mxSetData(array, mxRealloc(mxGetData(array), std::max<std::size_t>(data.size(), 1)));
#endif
  const Parts parts(array);
  std::vector<std::size_t> strides{parts.step};
  for (const mwSize length : shape) strides.push_back(strides.back() * length);
  std::vector<mwSize> index(shape.size());
  std::size_t to = 0;
  for (std::size_t from = 0, size = size_of(type.dtype); from < data.size(); from += size) {
    std::memcpy(parts.real + to, &data[from], parts.size);
    if (parts.imag != nullptr) std::memcpy(parts.imag + to, &data[from + parts.size], parts.size);
    for (std::size_t axis = shape.size(); axis-- > 0; to -= strides[axis + 1]) {
      to += strides[axis];
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
  return array;
}

void call(int result_count, mxArray** results, int count, const mxArray* const* arguments) {
  if (count == 0) refuse("call it as result = wavefuse('config.yaml', signal)");
  const auto* const options = std::find_if(arguments + 1, arguments + count, [](auto* x) { return mxIsChar(x); });
  const Pipeline pipeline = pipeline_for(text_of(arguments[0], "the config's path"),
                                         read_options(options, static_cast<int>(arguments + count - options)));
  const std::vector<std::string> names = pipeline.input_names();
  if (options - arguments - 1 > std::ssize(names)) refuse("there are more arrays than the config has inputs");
  if (result_count > std::ssize(pipeline.output_names())) refuse("there are more results than the config has outputs");

  std::map<std::string, ArrayType> types;
  std::vector<const void*> inputs(names.size());
  std::vector<std::vector<std::byte>> copies(names.size());
  for (int slot = 0; slot < options - arguments - 1; ++slot) {
    const mxArray* array = arguments[slot + 1];
    if (mxGetM(array) == 0 && mxGetN(array) == 0) continue;  // [] keeps the config's own source
    types[names[slot]] = type_of(array, names[slot]);
    inputs[slot] = data_of(array, copies[slot]);
  }
  const std::vector<Plan::Result> outputs = pipeline.plan(types).collect_on_host(inputs);
  for (int slot = 0; slot < std::max(result_count, 1); ++slot) results[slot] = to_host_array(outputs[slot]);
}

}  // namespace
}  // namespace wavefuse

void mexFunction(int result_count, mxArray* results[], int count, const mxArray* arguments[]) {
  // The host may leave by longjmp when it reports, so what it reports from is static.
  static std::string failure;
  const char* identifier = nullptr;
  mexAtExit([] { wavefuse::pipelines.clear(); });
  wavefuse::warnings.clear();
  try {
    wavefuse::call(result_count, results, count, arguments);
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const wavefuse::Error*>(&error);
    identifier = ours != nullptr && ours->kind() == wavefuse::Error::Kind::input ? "wavefuse:input" : "wavefuse:run";
    failure = error.what();
  }
  for (const std::string& warning : wavefuse::warnings) mexWarnMsgIdAndTxt("wavefuse:warning", "%s", warning.c_str());
  if (identifier != nullptr) mexErrMsgIdAndTxt(identifier, "%s", failure.c_str());
}
