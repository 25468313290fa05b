#include "json/value.hpp"

#include <nlohmann/json.hpp>

namespace arc::json {

struct Json::Tree {
  nlohmann::ordered_json value;
};

Json::Json(Tree tree) : tree_(std::make_shared<Tree>(std::move(tree))) {}
Json::Json(bool value) : Json(Tree{value}) {}
Json::Json(std::int64_t value) : Json(Tree{value}) {}
Json::Json(std::uint64_t value) : Json(Tree{value}) {}
Json::Json(double value) : Json(Tree{value}) {}
Json::Json(std::string_view value) : Json(Tree{value}) {}

Json Json::object(const Fields& fields) {
  Tree tree{nlohmann::ordered_json::object()};
  for (const auto& [name, field] : fields) tree.value[std::string(name)] = field.tree().value;
  return Json(std::move(tree));
}

Json Json::array(const std::vector<Json>& items) {
  Tree tree{nlohmann::ordered_json::array()};
  for (const Json& item : items) tree.value.push_back(item.tree().value);
  return Json(std::move(tree));
}

std::string Json::text() const {
  constexpr int one_line = -1;
  return tree().value.dump(one_line, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

const Json::Tree& Json::tree() const {
  static const Tree null{nullptr};
  return tree_ ? *tree_ : null;
}

}  // namespace arc::json
