#include "json.hpp"

#include <nlohmann/json.hpp>

#include "flag_names.hpp"
#include "messages.hpp"

namespace arc::cli {
namespace {

Json json_of_error(const Error& error) {
  return Json::object(
      {{"code", static_cast<int>(error.code())},
       {"message", with_flag_names(error.what())},
       {"hint", error.hint().empty() ? Json() : Json(with_flag_names(error.hint()))},
       {"position", error.position()}});
}

}  // namespace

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
  return harmless_json(
      tree().value.dump(one_line, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

const Json::Tree& Json::tree() const {
  static const Tree null{nullptr};
  return tree_ ? *tree_ : null;
}

Json json_report(Json::Fields fields, const std::optional<Error>& failure) {
  fields.emplace_back("error", failure ? json_of_error(*failure) : Json());
  return Json::object(fields);
}

void print_json(Json::Fields fields, const std::optional<Error>& failure) {
  static bool printed = false;
  if (std::exchange(printed, true)) return;
  print(json_report(std::move(fields), failure).text() + "\n");
}

}  // namespace arc::cli
