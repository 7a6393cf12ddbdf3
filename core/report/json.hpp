#pragma once

#include <nlohmann/json.hpp>

#include "report/report.hpp"

namespace wavefuse::core {

using Json = nlohmann::ordered_json;

// A file's name need not be UTF-8.
inline std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

// A length that is not known is null.
inline Json array_json(DType dtype, const Shape& shape) {
  Json lengths = Json::array();
  for (const Extent& extent : shape) lengths.push_back(extent.known() ? Json(extent.value()) : Json());
  return {{"shape", lengths}, {"dtype", name_of(dtype)}};
}

}  // namespace wavefuse::core
