#include "walk.hpp"

namespace arc::fuzz {

constexpr std::uint64_t past_any_end = 32 * KiB;

Walk walk(Script& script, const Archive& archive, const Keys& keys, PlaintextReader::Losses losses,
          std::string& diary) {
  const bool passes = losses == PlaintextReader::Losses::pass;
  diary += passes ? "a walk that passes losses\n" : "a walk\n";
  std::shared_ptr<OpenedArchive> opened;
  if (is_refused(
          [&] { opened = std::make_shared<OpenedArchive>(archive, keys, single_threaded()); },
          &diary)) {
    return {.succeeded = false};
  }
  ThreadScheduler scheduler;
  PlaintextReader reader(opened, losses, scheduler);
  Walk result;
  const std::size_t wanted = 100 + script.below(script.flag() ? 300 : 9000);
  // Gives the next offset that is worth a try.
  const auto read_at = [&](std::size_t offset) -> std::optional<std::uint64_t> {
    Bytes bytes;
    if (is_refused([&] { bytes = reader.from(offset, wanted); }, &diary)) {
      diary += "  at " + std::to_string(offset) + "\n";
      result.succeeded = false;
      require(reader.after_loss() > offset || !reader.after_loss(), "a loss has a length");
      return passes ? reader.after_loss() : std::nullopt;
    }
    if (bytes.empty()) {
      result.size = std::min<std::uint64_t>(offset, result.size.value_or(offset));
      return std::nullopt;
    }
    result.text.resize(std::max(result.text.size(), offset + bytes.size()));
    for (const std::uint8_t byte : bytes) {
      require(result.text[offset] == 0 || result.text[offset] == byte, "a byte is the same again");
      result.text[offset++] = byte;
    }
    return offset;
  };

  const std::uint32_t way = opened->can_seek() ? script.below(6) : 0;
  if (way == 1) reader.begin_whole();
  if (way == 2) reader.expect({{0, 1 + script.below(3000)}, {4000, 1 + script.below(9000)}});
  for (std::uint32_t left = way == 3 ? 3 : 0; left != 0; --left) read_at(script.below(9000));
  result.size.reset();
  std::optional<std::uint64_t> offset = 0;
  while (offset && *offset < past_any_end) offset = read_at(static_cast<std::size_t>(*offset));
  if (is_refused([&] { reader.finish_whole(); }, &diary)) result.succeeded = false;
  return result;
}

}  // namespace arc::fuzz
