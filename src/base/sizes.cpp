#include "base/sizes.hpp"

#include <array>

namespace arc::detail {

std::string readable_size(std::uint64_t bytes) {
  if (bytes < KiB) return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
  static constexpr std::array units = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  std::size_t index = 0;
  std::uint64_t unit = KiB;
  for (; bytes / unit >= 1024; unit *= 1024) ++index;
  std::string text = std::to_string(bytes / unit);
  if (bytes % unit != 0) text.append(".").append(std::to_string(bytes % unit * 10 / unit));
  return text + units.at(index);
}

}  // namespace arc::detail
