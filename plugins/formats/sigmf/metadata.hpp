// The part of a .sigmf-meta file that describes the samples.
#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <string>

#include "common/samples.hpp"

namespace wavefuse::plugins {

class SigmfMetadata {
 public:
  SigmfMetadata(std::string path, const std::string& content) : path_(std::move(path)) {
    try {
      root_ = Json::parse(content);
    } catch (const Json::exception& error) {
      const std::string cause = error.what();
      fail(text("'", path_, "' is not valid JSON: ", cause.substr(cause.find(']') + 2, 200)));
    }
  }

  // `data_path` is where the samples are, unless the metadata names another file.
  SampleSource source(const std::string& data_path) const {
    const Json& global = member(root_, "global");
    const Json& datatype = member(global, "core:datatype");
    const optional<Datatype> type = datatype.is_string() ? Datatype::find(datatype.get<std::string>()) : std::nullopt;
    if (!type) invalid("core:datatype", "a datatype such as ci16_le, in 'global'");

    SampleSource found{dataset(global).value_or(data_path), *type};
    found.channels = whole(global, "core:num_channels", 1, 1 << 24);
    found.trailing_bytes = whole(global, "core:trailing_bytes", 0, int64_t{1} << 53);
    if (const optional<double> rate = number(global, "core:sample_rate")) {
      if (!(*rate > 0 && std::isfinite(1 / *rate))) invalid("core:sample_rate", "a positive number");
      found.time = Axis(1 / *rate, "s");
    }
    const Json& captures = member(root_, "captures");
    for (std::size_t i = 0; captures.is_array() && i < captures.size(); ++i) {
      const int64_t header = whole(captures[i], "core:header_bytes", 0, int64_t{1} << 53);
      if (i > 0 && header > 0) fail(text("'", path_, "' has headers between its captures, which cannot be read"));
      if (i > 0) continue;
      found.header_bytes = header;
      found.time.centre = number(captures[i], "core:frequency").value_or(0);
    }
    return found;
  }

  static std::string describing(const Layout& layout, Datatype type) {
    Json global{{"core:datatype", type.name()}, {"core:version", "1.0.0"}, {"core:recorder", "wavefuse"}};
    Json capture{{"core:sample_start", 0}};
    if (layout.rank() == 2) global["core:num_channels"] = layout.shape[0];
    if (const optional<double> rate = rate_of(layout)) global["core:sample_rate"] = *rate;
    if (layout.axes.back().centre != 0) capture["core:frequency"] = layout.axes.back().centre;
    return Json{{"global", global}, {"captures", Json::array({capture})}, {"annotations", Json::array()}}.dump(2) +
           "\n";
  }

 private:
  using Json = nlohmann::json;

  [[noreturn]] void invalid(const char* key, const std::string& wanted) const {
    fail(text("'", path_, "' needs '", key, "' to be ", wanted));
  }

  // Null if there is none.
  static const Json& member(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found == object.end() ? none : *found;
  }

  optional<double> number(const Json& object, const char* key) const {
    const Json& value = member(object, key);
    if (value.is_null()) return {};
    if (!value.is_number()) invalid(key, "a number");
    return value.get<double>();
  }

  // The least value is also the default.
  int64_t whole(const Json& object, const char* key, int64_t least, int64_t most) const {
    const double value = number(object, key).value_or(least);
    if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
      invalid(key, text("a whole number from ", least, " to ", most));
    }
    return static_cast<int64_t>(value);
  }

  optional<std::string> dataset(const Json& global) const {
    const Json& value = member(global, "core:dataset");
    if (value.is_null()) return {};
    const std::string name = value.is_string() ? value.get<std::string>() : "";
    if (name.empty() || name == "-" || name.find('/') != std::string::npos)
      invalid("core:dataset", "the name of a file in its folder");
    return path_.substr(0, path_.rfind('/') + 1) + name;
  }

  std::string path_;
  Json root_;
};

}  // namespace wavefuse::plugins
