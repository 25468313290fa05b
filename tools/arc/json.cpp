#include "json.hpp"

#include <cmath>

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

Json::Json(double value) : text_(std::isfinite(value) ? std::to_string(value) : "null") {}

Json Json::object(const Fields& fields) {
  std::string list;
  for (const auto& [name, value] : fields) {
    list += concat(list.empty() ? "" : ",", json_string(name), ":", value.text_);
  }
  return verbatim(concat("{", list, "}"));
}

Json Json::verbatim(std::string text) {
  Json value;
  value.text_ = std::move(text);
  return value;
}

void print_json(Json::Fields fields, const std::optional<Error>& failure) {
  static bool printed = false;
  if (std::exchange(printed, true)) return;
  fields.emplace_back("error", failure ? json_of_error(*failure) : Json());
  print(Json::object(fields).text() + "\n");
}

}  // namespace arc::cli
