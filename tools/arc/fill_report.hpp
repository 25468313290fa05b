#pragma once

#include "arc/fill.hpp"
#include "json.hpp"

namespace arc::cli {

Json::Fields fill_fields(const FillReport& report);
void say_fill_report(const FillReport& report);

Json caveats_json(const std::vector<FillCaveat>& caveats);
/// For what a device may not tell.
Json null_if_empty(const std::string& text);

}  // namespace arc::cli
