#pragma once

#include "base/options.hpp"
#include "scan/findings.hpp"
#include "scan/read_session.hpp"
#include "spare/spare_set.hpp"

namespace arc::detail {

struct SpareCheck {
  std::optional<Spares> margin;
  /// One for each spare that is damaged or missing.
  std::vector<Finding> findings;
  /// Those of them that may be written again, by number, with their names.
  std::map<std::uint32_t, std::string> to_rebuild;
};

/// Holds every record of every spare against the archive, and warns of files that are not its own.
/// If the archive is sound, a spare that disagrees with it is damaged.
SpareCheck check_spares(ReadSession& session, const SpareSet& spares, bool archive_is_sound);

/// `rows` is how many more blocks the worst stripe could lose.
Spares margin_of(const SpareOrder& order, std::uint64_t sound, std::uint64_t rows);

void warn_of_unusable(ReadSession& session, const SpareSet& spares);

/// Marks what was found in the stored files as repairable, except where `left`, which is what
/// healing has left of it, lies.
std::vector<Finding> mended_but_for(std::vector<Finding> found, const std::vector<Finding>& left);

inline std::string spares_beyond_repair() {
  return "once the archive itself is whole, " + option::protect + " writes new spares";
}

}  // namespace arc::detail
