// Only for the self-contained command. To look up a file's owner, the C library would load the
// system's name services, which need not fit the copy of it that is linked in.
#include <nss.h>

namespace {

[[maybe_unused]] const bool reads_names_from_files =
    __nss_configure_lookup("passwd", "files") == 0 && __nss_configure_lookup("group", "files") == 0;

}  // namespace
