#pragma once

#include "arc/archive.hpp"
#include "arc/error.hpp"
#include "arc/keys.hpp"
#include "arguments.hpp"
#include "paths.hpp"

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
/// Its hint is kept for the error that ends the run.
void say_failure(const Error& failure);

}  // namespace arc::cli
