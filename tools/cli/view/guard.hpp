// What the server accepts. Nothing here does input or output.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wavefuse/watch.hpp"

namespace wavefuse::cli {

struct Refusal {
  int status;  // HTTP's
  std::string reason;
};

// Empty if there is none.
inline std::string_view query_value(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) return pair.substr(name.size() + 1);
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
  }
  return {};
}

// Its time does not tell how much of a guess was right.
inline bool is_token(std::string_view given, std::string_view token) {
  if (given.size() != token.size()) return false;
  unsigned difference = 0;
  for (std::size_t i = 0; i < token.size(); ++i) difference |= static_cast<unsigned>(given[i] ^ token[i]);
  return difference == 0;
}

// A page from elsewhere has another origin, and one whose name was made to lead here has another host. The port is
// free, so that a tunnel may change it.
inline void check_request(std::string_view host, std::optional<std::string_view> origin, std::string_view query,
                          std::string_view token) {
  const std::string_view name = host.substr(0, host.find(':'));
  const bool numeric_port = host.find_first_not_of("0123456789", name.size() + 1) == std::string_view::npos;
  if ((name != "127.0.0.1" && name != "localhost") || !numeric_port) throw Refusal{403, "wrong host"};
  if (origin && *origin != "http://" + std::string(host)) throw Refusal{403, "wrong origin"};
  if (!is_token(query_value(query, "token"), token)) throw Refusal{403, "open the address that wavefuse printed"};
}

inline constexpr int longest_control = 512;

struct Control {
  std::size_t parameter;
  double value;
};

// {"name": "gain", "value": 2.5}. Only a number gets through, so a page can never write a formula or a path.
inline Control parse_control(std::string_view body, const std::vector<LiveParameter>& parameters) {
  const auto json = nlohmann::json::parse(body, nullptr, false);
  if (!json.is_object() || json.size() != 2 || !json.contains("name") || !json.contains("value") ||
      !json["name"].is_string() || !json["value"].is_number()) {
    throw Refusal{400, "a control has a name and a number"};
  }
  const auto found = std::ranges::find(parameters, json["name"].get<std::string>(), &LiveParameter::name);
  if (found == parameters.end() || !found->value) throw Refusal{400, "that is not a live number"};
  const auto value = json["value"].get<double>();
  if (!std::isfinite(value) || (found->range && (value < found->range->first || value > found->range->second)))
    throw Refusal{400, "that is outside its range"};
  return {static_cast<std::size_t>(found - parameters.begin()), value};
}

// It allows a second's worth at once.
class RateLimit {
 public:
  explicit RateLimit(double a_second) : rate_(a_second), left_(a_second) {}

  void take(double now) {
    left_ = std::min(rate_, left_ + (now - last_) * rate_);
    last_ = now;
    if (left_ < 1) throw Refusal{429, "too many requests"};
    left_ -= 1;
  }

 private:
  double rate_;
  double left_;
  double last_ = 0;
};

}  // namespace wavefuse::cli
