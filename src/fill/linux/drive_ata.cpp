// ATA SECURITY ERASE is left alone: it needs a password, and an interrupt would leave that set.
#include <sstream>

#include "fill/linux/drive.hpp"

namespace arc::detail {
namespace {

Program hdparm_program() {
  return {"hdparm", "hdparm 9.65 or later"};
}

/// The answer to IDENTIFY DEVICE, whose words are numbered as in the ATA Command Set.
class AtaIdentity {
 public:
  /// From `hdparm --Istdout`: a line with the device's name, and 256 words in hex. Where the device
  /// does not answer, hdparm still succeeds, and a USB bridge may make it print anything.
  static std::optional<AtaIdentity> from(const std::string& text) {
    std::istringstream stream(text.substr(text.rfind(':') + 1));
    AtaIdentity identity;
    unsigned sum = 0;
    for (std::uint16_t& word : identity.words_) {
      stream >> std::hex >> word;
      sum += word + (word >> 8U);
    }
    const bool has_checksum = identity.number(255) % 256 == 0xA5;
    if (!stream || (has_checksum && sum % 256 != 0) || identity.has(0, 15) ||
        identity.size() == 0) {
      return std::nullopt;
    }
    return identity;
  }

  bool has(std::size_t word, unsigned bit) const { return (number(word) >> bit & 1) != 0; }

  std::string text(std::size_t first, std::size_t count) const {
    std::string letters;
    for (const std::uint16_t word : std::span(words_).subspan(first, count)) {
      letters += {static_cast<char>(word >> 8U), static_cast<char>(word)};
    }
    return unpadded_name(letters);
  }

  std::uint64_t size() const {
    const std::uint64_t sectors = has(83, 10) ? number(100, 4) : number(60, 2);
    const bool long_sectors = !has(106, 15) && has(106, 14) && has(106, 12);
    return sectors * (long_sectors ? 2 * number(117, 2) : 512);
  }

 private:
  std::uint64_t number(std::size_t first, std::size_t count = 1) const {
    std::uint64_t value = 0;
    while (count != 0) value = value << 16 | words_.at(first + --count);
    return value;
  }

  std::array<std::uint16_t, 256> words_{};
};

enum SenseKey : unsigned { recovered_error = 1, not_ready = 2, unit_attention = 6 };

/// The SCSI sense key of an answer that hdparm could not read, which is how Linux reports a drive's
/// refusal. hdparm prints the bytes, goes on as if they were zeros, and succeeds.
std::optional<unsigned> unread_sense_key(const ProgramResult& result) {
  constexpr std::string_view label = "sense data, sb[]:";
  const std::size_t at = result.errors.find(label);
  if (at == std::string::npos) return std::nullopt;
  std::array<unsigned, 3> sense{};
  std::istringstream(result.errors.substr(at + label.size())) >> std::hex >> sense[0] >> sense[1] >>
      sense[2];
  const bool has_descriptors = (sense[0] & 0x7E) == 0x72;
  return (has_descriptors ? sense[1] : sense[2]) & 0x0F;
}

bool ata_accepted(const ProgramResult& result) {
  return result.succeeded() && unread_sense_key(result).value_or(0) <= recovered_error;
}

SanitizeStatus ata_sanitize_status(const std::string& path) {
  using Stage = SanitizeStatus::Stage;
  const ProgramCall call =
      call_with_words("ask " + path + " for its sanitize status", {"--sanitize-status", path});
  const ProgramResult result = run_program(hdparm_program(), call);
  const auto says = [&](const char* phrase) {
    return result.output.find(phrase) != std::string::npos;
  };
  if (result.errors.find("Drive in SD3") != std::string::npos) return {Stage::failed};
  const std::optional<unsigned> sense = unread_sense_key(result);
  if (!result.succeeded() || !says("State:") || sense == not_ready || sense == unit_attention) {
    throw program_failure(hdparm_program(), call, result);
  }
  // A drive refuses this question when its last erase has failed.
  if (!ata_accepted(result)) return {Stage::failed};
  if (sense) {
    throw no_erase_command(
        path, "hdparm cannot read its answers, so the end of an erase would not show",
        "connect it to a SATA port, with no USB bridge or SAS controller in between");
  }
  if (says("SD1 Sanitize Frozen")) {
    throw no_erase_command(
        path, "its SANITIZE commands are frozen until it loses power",
        "suspend and wake the machine, or plug the drive in after it has booted");
  }
  if (!says("SD2")) return {says("Completed Without Error") ? Stage::done : Stage::idle};
  // "Progress: 0x8000 (50%)"
  unsigned progress = 0;
  std::istringstream(result.output.substr(result.output.rfind(':') + 1)) >> std::hex >> progress;
  return {Stage::running, progress / 65536.0};
}

/// Strongest first, in the same order as for NVMe.
std::unique_ptr<Eraser> ata_eraser(const std::string& path, const AtaIdentity& identity) {
  const auto eraser = [&](const char* method, std::vector<std::string> words) {
    words.emplace(words.begin(), "--yes-i-know-what-i-am-doing");
    words.push_back(path);
    return std::make_unique<BackgroundEraser>(
        method, hdparm_program(), words, [path] { return ata_sanitize_status(path); },
        ata_accepted);
  };
  const auto offers = [&](unsigned bit) { return identity.has(59, 12) && identity.has(59, bit); };
  if (offers(15)) return eraser("ata-sanitize-block-erase", {"--sanitize-block-erase"});
  if (offers(14)) {
    return eraser("ata-sanitize-overwrite",
                  {"--sanitize-overwrite-passes", "1", "--sanitize-overwrite", "hex:00000000"});
  }
  if (offers(13)) return eraser("ata-sanitize-crypto-erase", {"--sanitize-crypto-scramble"});
  if (!identity.has(128, 0)) throw no_erase_command(path, "it has no SANITIZE command");
  throw no_erase_command(path, "it has only SECURITY ERASE, for which arc will not set a password",
                         "see --security-erase in hdparm's manual, which can leave a drive locked");
}

}  // namespace

std::optional<Drive> examine_ata_drive(const std::string& path, bool certain) {
  const auto result = run_if_installed(
      hdparm_program(), call_with_words("identify " + path, {"--Istdout", path}), certain);
  const auto identity = result ? AtaIdentity::from(result->output) : std::nullopt;
  if (!identity && !certain) return std::nullopt;
  if (!identity) {
    throw no_erase_command(path, "it does not answer hdparm as an ATA drive",
                           "run this as root, with no USB bridge or RAID controller in between; "
                           "for a SAS drive, see sg_sanitize");
  }
  return Drive{identity->text(27, 20), identity->text(10, 10), identity->text(23, 4),
               identity->size(), ata_eraser(path, *identity)};
}

}  // namespace arc::detail
