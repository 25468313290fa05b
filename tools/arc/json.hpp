#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arc/error.hpp"
#include "text.hpp"

namespace arc::cli {

/// A JSON value. The conversions are implicit so that a report reads as a list of its fields.
class Json {
 public:
  using Fields = std::vector<std::pair<std::string_view, Json>>;

  Json() = default;  ///< null
  Json(bool value) : text_(value ? "true" : "false") {}
  template <std::integral Number>
  Json(Number value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value) : text_(json_string(value)) {}
  Json(const std::string& value) : text_(json_string(value)) {}
  Json(const char* value) : text_(json_string(value)) {}
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  static Json object(const Fields& fields);
  /// An array of `convert(item)` for each of `items`.
  template <class Items, class Convert>
  static Json array(const Items& items, Convert convert) {
    std::string list;
    for (const auto& item : items) list.append(list.empty() ? "" : ",").append(convert(item).text_);
    return verbatim(concat("[", list, "]"));
  }

  const std::string& text() const { return text_; }

 private:
  static Json verbatim(std::string text);

  std::string text_ = "null";
};

/// Prints a command's one JSON report, on one line: `fields`, and then "error", which is null or
/// describes `failure`. Calls after the first do nothing.
void print_json(Json::Fields fields, const std::optional<Error>& failure = {});

}  // namespace arc::cli
