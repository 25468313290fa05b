#include "volume/lookalikes.hpp"

#include "volume/header_search.hpp"

namespace arc::detail {

std::optional<bool> holds_chunk(const Object& file, std::uint32_t chunk) {
  const auto source = open_object(file);
  Parameters layout;
  const bool has_header =
      search_headers(Volumes(*source), Reach::ends, [&](const HeaderCopy& copy) {
        layout = copy.header.parameters;
        return true;
      });
  if (const auto prefix = early_prefix(*source, layout, 0)) return prefix->chunk == chunk;
  return has_header ? std::nullopt : std::optional(false);
}

std::set<std::uint32_t> find_lookalikes(const std::map<std::uint32_t, Object>& files,
                                        InDoubt in_doubt) {
  constexpr std::uint32_t far = 100;
  std::set<std::uint32_t> lookalikes;
  std::uint32_t last = 0;
  for (const auto& [chunk, file] : files) {
    const std::optional<bool> holds = chunk - last <= far ? true : holds_chunk(file, chunk);
    if (holds == true) last = chunk;
    if (!holds.value_or(in_doubt == InDoubt::chunk)) lookalikes.insert(chunk);
  }
  return lookalikes;
}

}  // namespace arc::detail
