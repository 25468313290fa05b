#include "tar/target.hpp"

#include <algorithm>

#include "tar/plaintext.hpp"

namespace arc::tar {

void StreamTarget::restore(const std::string& path, const MemberHeader& header, TarInput& input) {
  if (header.member.kind == Kind::folder) return outdate(path);
  held_.insert(path);
  if (header.member.kind != Kind::file) return;
  std::uint64_t position = 0;
  const auto write_hole_up_to = [&](std::uint64_t end) {
    const std::vector<std::uint8_t> zeros(
        static_cast<std::size_t>(std::min<std::uint64_t>(end - position, 1 << 18)));
    while (position < end) {
      const auto count =
          static_cast<std::size_t>(std::min<std::uint64_t>(end - position, zeros.size()));
      sink_.write(Bytes(zeros).first(count));
      position += count;
    }
  };
  read_contents(input, header.member.data_offset, header.extents,
                [&](std::uint64_t offset, Bytes bytes) {
                  write_hole_up_to(offset);
                  sink_.write(bytes);
                  position += bytes.size();
                });
  write_hole_up_to(header.member.size);
}

}  // namespace arc::tar
