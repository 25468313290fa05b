#pragma once

#include <string_view>

namespace arc::tar {

/// What a member's header says in so many bytes. A text is empty if no pax record gives it.
struct PaxNames {
  std::string_view name;
  std::string_view link;
  char type_flag = 0;
};

/// From all the blocks of a header that libarchive has accepted. Its own names went through iconv,
/// which drops or replaces some characters and calls that a success.
PaxNames pax_names_in(std::string_view blocks);

}  // namespace arc::tar
