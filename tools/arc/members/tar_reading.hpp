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

/// Opens the archive that the first operand names, and asks for a passphrase if need be.
TarArchive open_tar_archive(const Arguments& arguments);
/// From the other operands.
tar::Selection selection_from(const Arguments& arguments);

/// Says each trouble on standard error as it comes.
tar::Troubles spoken_troubles();
/// Throws if there were any, with the status of the gravest. `outcome` is such as "not restored".
void fail_if_troubled(const tar::Troubles& troubles, std::string_view outcome);

}  // namespace arc::cli
