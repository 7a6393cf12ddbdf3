// The part of a .sigmf-meta file that describes the samples.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "encoding/text.hpp"
#include "formats/sigmf/captures.hpp"

namespace wavefuse::plugins {

struct Annotation {
  int64_t start;
  int64_t count;
  std::string label;
};

class SigmfMetadata {
 public:
  SigmfMetadata(std::string path, const std::string& content) : path_(std::move(path)) {
    try {
      root_ = Json::parse(encoding::to_utf8(content).value_or(content));
    } catch (const Json::exception& error) {
      const std::string cause = error.what();
      fail(text("'", path_, "' is not valid JSON: ", cause.substr(cause.find(']') + 2, 200)));
    }
  }

  // `data_path` is where the samples are, unless the metadata names another file.
  SampleSource source(const File& file, const std::string& data_path) const {
    const Json& global = member(root_, "global");
    const Json& datatype = member(global, "core:datatype");
    const optional<Datatype> type = datatype.is_string() ? Datatype::find(datatype.get<std::string>()) : std::nullopt;
    if (!type) invalid("core:datatype", "a datatype such as ci16_le, in 'global'");
    check_extensions(member(global, "core:extensions"));
    if (member(global, "core:metadata_only") == true)
      fail(text("'", path_, "' has no samples: it is marked 'core:metadata_only'"));

    SampleSource found{dataset(global).value_or(data_path), *type};
    found.channels = whole(global, "core:num_channels", 1, 1 << 24);
    found.trailing_bytes = whole(global, "core:trailing_bytes", 0, largest);
    if (const optional<double> rate = number(global, "core:sample_rate")) {
      if (!(*rate > 0 && std::isfinite(1 / *rate))) invalid("core:sample_rate", "a positive number");
      found.time = Axis(1 / *rate, "s");
    }
    apply_captures(file, captures(index(global, "core:offset").value_or(0)), found);
    return found;
  }

  // The first sample of each and the one after it, in turn. One that has no count lasts to the end of its capture.
  std::vector<int64_t> annotations(const std::function<int64_t()>& sample_count) const {
    const int64_t stated = index(member(root_, "global"), "core:offset").value_or(0);
    const std::vector<Capture> stretches = captures(stated);
    const Json& all = member(root_, "annotations");
    if (!all.is_null() && !all.is_array()) invalid("annotations", "a list");
    const auto start_of = [&](const Json& each) {
      const optional<int64_t> start = index(each, "core:sample_start");
      if (!start) invalid("core:sample_start", "in each annotation");
      return *start;
    };
    const bool from_file_start = std::ranges::any_of(all, [&](const Json& each) { return start_of(each) < stated; });
    std::vector<int64_t> ranges;
    for (const Json& each : all) {
      const int64_t start = start_of(each) - (from_file_start ? 0 : stated);
      const optional<int64_t> count = index(each, "core:sample_count");
      const auto next = std::ranges::find_if(stretches, [&](const Capture& capture) { return capture.start > start; });
      ranges.insert(ranges.end(), {start, count                     ? start + *count
                                          : next != stretches.end() ? next->start
                                                                    : sample_count()});
    }
    return ranges;
  }

  static std::string describing(const Layout& layout, Datatype type, std::vector<Annotation> annotations) {
    std::ranges::stable_sort(annotations, {}, &Annotation::start);
    Json marks = Json::array();
    for (const auto& [start, count, label] : annotations)
      marks.push_back({{"core:sample_start", start}, {"core:sample_count", count}, {"core:label", label}});
    Json global{{"core:datatype", type.name()}, {"core:version", "1.0.0"}, {"core:recorder", "wavefuse"}};
    Json capture{{"core:sample_start", 0}};
    if (layout.rank() == 2) global["core:num_channels"] = layout.shape[0];
    if (const optional<double> rate = rate_of(layout)) global["core:sample_rate"] = *rate;
    if (layout.axes.back().centre != 0) capture["core:frequency"] = layout.axes.back().centre;
    return Json{{"global", global}, {"captures", Json::array({capture})}, {"annotations", marks}}.dump(2) + "\n";
  }

 private:
  using Json = nlohmann::json;
  static constexpr int64_t largest = int64_t{1} << 53;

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

  // Exact, since a count of samples since 1970 is too large for a double.
  optional<int64_t> index(const Json& object, const char* key) const {
    const Json& value = member(object, key);
    if (value.is_number_unsigned()) return static_cast<int64_t>(value.get<std::uint64_t>() % (std::uint64_t{1} << 62));
    return value.is_null() ? std::nullopt : optional(whole(object, key, 0, largest));
  }

  std::vector<Capture> captures(int64_t offset) const {
    const Json& given = member(root_, "captures");
    std::vector<Capture> found;
    for (const Json& each : given.is_object() ? Json::array({given}) : given) {
      const int64_t start = index(each, "core:sample_start").value_or(0);
      // Some writers count from 'core:offset', as the specification says, and some from the file's start.
      if (found.empty() && start < offset) offset = 0;
      found.push_back({std::max<int64_t>(start - offset, 0), whole(each, "core:header_bytes", 0, largest),
                       number(each, "core:frequency"), index(each, "core:global_index")});
      if (const Json& time = member(each, "core:datetime"); time.is_string())
        found.back().time = seconds_since_1970(time.get<std::string>());
    }
    return found;
  }

  // The specification's own extensions only describe a recording. Any other may change what its samples mean.
  void check_extensions(const Json& extensions) const {
    static const Json known{"adsb", "antenna", "capture_details", "signal", "spatial", "traceability", "wifi"};
    for (const auto& item : extensions.items()) {
      // Before version 1, they were an object of names.
      const Json name = extensions.is_object() ? Json(item.key()) : member(item.value(), "name");
      const bool is_optional = item.value() == "optional" || member(item.value(), "optional") == true;
      if (is_optional || std::find(known.begin(), known.end(), name) != known.end()) continue;
      fail(text("'", path_, "' requires the SigMF extension ",
                (name.is_null() ? item.value() : name).dump().substr(0, 60), ", which is not known"),
           "if the samples can be read without it, mark it \"optional\": true in 'core:extensions'");
    }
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
