#pragma once

#include "arc/archive.hpp"
#include "arc/keys.hpp"
#include "arguments.hpp"
#include "paths.hpp"
#include "tar/selection.hpp"
#include "tar/troubles.hpp"

// What list, extract and mount share.
namespace arc::cli {

struct TarArchive {
  Archive archive;
  Keys keys;
};

/// Opens the archive that the first operands name, and asks for a passphrase if need be.
TarArchive open_tar_archive(const Arguments& arguments);
TarArchive open_tar_archive(const Arguments& arguments, const Names& names);
/// The other operands.
Names patterns_from(const Arguments& arguments);
tar::Selection selection_from(const Arguments& arguments);

/// Says each trouble on standard error as it comes.
tar::Troubles spoken_troubles();
/// Throws if there were any, with the status of the gravest. `outcome` is such as "not restored".
void fail_if_troubled(const tar::Troubles& troubles, std::string_view outcome);

}  // namespace arc::cli
