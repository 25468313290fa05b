#pragma once

#include "arc/verify.hpp"
#include "arguments.hpp"
#include "json.hpp"

// The report that verify and repair share.
namespace arc::cli {

/// How a report speaks of `Damage::repairable`.
struct Verdicts {
  std::string_view field;
  std::string_view yes;
  std::string_view no;
};

std::string damage_line(const Damage& damage, const Verdicts& verdicts);
Json::Fields report_fields(const Report& report, const Verdicts& verdicts);
/// As text. Each line of the summary starts with `lead`.
void print_report(const Arguments& arguments, const Report& report, const Verdicts& verdicts,
                  const std::string& lead = {});
/// "3 spare files: any 3 files could still be lost".
std::string spares_text(const Spares& spares);

}  // namespace arc::cli
