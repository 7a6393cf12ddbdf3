// An address, such as udp://HOST:PORT?header=seq.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Endpoint {
  std::string host;
  int port = 0;
};

class Address {
 public:
  // Fails on an option that is not `known`.
  Address(const std::string& whole, const std::vector<std::string>& known) {
    const std::size_t start = whole.find("://") + 3;
    std::size_t end = std::min(whole.find('?'), whole.size());
    scheme_ = whole.substr(0, start);
    place_ = whole.substr(start, end - start);
    while (end < whole.size()) {
      const std::size_t begin = end + 1;
      end = std::min(whole.find('&', begin), whole.size());
      add_option(whole.substr(begin, end - begin), known);
    }
  }

  const std::string& scheme() const { return scheme_; }
  // What stands between the scheme and the options.
  const std::string& place() const { return place_; }

  // With no host, the loopback address is meant.
  Endpoint endpoint(int usual_port = 0) const {
    const std::size_t colon = place_.ends_with(']') ? std::string::npos : place_.rfind(':');
    Endpoint found{place_.substr(0, colon), colon == std::string::npos ? usual_port : 0};
    if (colon != std::string::npos) found.port = parsed<int>(place_.substr(colon + 1)).value_or(0);
    if (found.port < 1 || found.port > 65535)
      fail("it needs a port from 1 to 65535", text("for example, ", scheme_, ":5000 or ", scheme_, "[::1]:5000"));
    if (found.host.starts_with('[') && found.host.ends_with(']'))
      found.host = found.host.substr(1, found.host.size() - 2);
    if (found.host.empty()) found.host = "127.0.0.1";
    return found;
  }

  optional<std::string> word(const std::string& name) const {
    const auto found = options_.find(name);
    return found == options_.end() ? std::nullopt : optional(found->second);
  }

  bool flag(const std::string& name) const {
    if (!word(name).value_or("").empty()) fail(text("'", name, "' takes no value"));
    return options_.contains(name);
  }

  optional<double> number(const std::string& name, double least, double most) const {
    const optional<std::string> given = word(name);
    const optional<double> value = given ? parsed<double>(*given) : std::nullopt;
    if (given && !(value && *value >= least && *value <= most))
      fail(text("'", name, "' must be a number from ", least, " to ", most));
    return value;
  }

  optional<int64_t> whole(const std::string& name, int64_t least, int64_t most) const {
    const optional<double> value = number(name, static_cast<double>(least), static_cast<double>(most));
    if (value && *value != std::floor(*value)) fail(text("'", name, "' must be a whole number"));
    return value ? optional(static_cast<int64_t>(*value)) : std::nullopt;
  }

  Address without(const std::string& name) const {
    Address other = *this;
    other.options_.erase(name);
    return other;
  }
  friend bool operator==(const Address&, const Address&) = default;

 private:
  template <class Number>
  static optional<Number> parsed(const std::string& digits) {
    Number value{};
    const char* const end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, value);
    return result.ec == std::errc() && result.ptr == end ? optional(value) : std::nullopt;
  }

  void add_option(const std::string& option, const std::vector<std::string>& known) {
    const std::size_t equals = std::min(option.find('='), option.size());
    const std::string name = option.substr(0, equals);
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      std::string all;
      for (const std::string& each : known) all += (all.empty() ? "" : ", ") + each;
      fail(text("unknown option '", name, "'"), "choose from: " + all);
    }
    if (!options_.emplace(name, option.substr(std::min(equals + 1, option.size()))).second)
      fail(text("'", name, "' is given twice"));
  }

  std::string scheme_;
  std::string place_;
  std::map<std::string, std::string> options_;
};

}  // namespace wavefuse::plugins
