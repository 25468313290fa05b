#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace arc::json {

/// A JSON value. The conversions are implicit so that a report reads as a list of its fields. It
/// keeps nlohmann/json.hpp, which is slow to compile, out of its users.
class Json {
 public:
  using Fields = std::vector<std::pair<std::string_view, Json>>;

  Json() = default;  ///< null
  Json(bool value);
  template <std::integral Number>
  Json(Number value)
      : Json(std::conditional_t<std::is_signed_v<Number>, std::int64_t, std::uint64_t>{value}) {}
  Json(std::int64_t value);
  Json(std::uint64_t value);
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  static Json object(const Fields& fields);
  static Json array(const std::vector<Json>& items);
  /// An array of `convert(item)` for each of `items`.
  template <class Items, class Convert>
  static Json array(const Items& items, Convert convert) {
    std::vector<Json> converted;
    std::ranges::transform(items, std::back_inserter(converted), convert);
    return array(converted);
  }

  /// One line. What is not UTF-8 becomes U+FFFD.
  std::string text() const;

 private:
  struct Tree;
  explicit Json(Tree tree);
  const Tree& tree() const;

  std::shared_ptr<const Tree> tree_;
};

}  // namespace arc::json
