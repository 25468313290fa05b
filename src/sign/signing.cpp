#include "sign/signing.hpp"

#include <chrono>
#include <cstdio>

#include "arc/terminal.hpp"
#include "base/options.hpp"
#include "sign/signing_key.hpp"
#include "sign/sshsig.hpp"

namespace arc::detail {
namespace {

using Seconds = std::chrono::sys_seconds;

Seconds present_time() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

std::string utc_text(Seconds time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const auto second = static_cast<int>((time - midnight).count());
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02dZ", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, second / 3600, second / 60 % 60,
                second % 60);
  return text.data();
}

const SigningKey& key_kept_with(const OpeningSignature& opening, const std::string& ssh_key) {
  if (!opening.key) opening.key = std::make_shared<const SigningKey>(ssh_key);
  return *opening.key;
}

ByteVector sshsig_of(const Statement& statement, const SigningKey& key) {
  const ProgramCall call{
      .purpose = "sign with " + key.path(),
      .arguments = {"-q", "-Y", "sign", "-n", statement.purpose, "-f", key.argument()},
      .input = bytes_of(statement.text),
      .shows_errors = true};
  const TerminalTurn turn;  // It may ask for a passphrase or a PIN.
  const ProgramResult result = run_program(ssh_keygen, call);
  ByteVector sshsig = without_armour(result.output);
  if (result.succeeded() && !key_named_in(sshsig).empty()) return sshsig;
  throw Error(Code::usage, program_failure(ssh_keygen, call, result).what(),
              "name an SSH private key, or a public key whose private half is in the agent; this "
              "needs " +
                  ssh_keygen.needed);
}

void refuse_unusable_certificate(Bytes sshsig, const std::string& ssh_key, Seconds time) {
  const std::string fault = fault_of_certificate(
      key_named_in(sshsig), static_cast<std::uint64_t>(time.time_since_epoch().count()));
  if (fault.empty()) return;
  throw Error(Code::usage, "the certificate " + ssh_key + " " + fault,
              "no reader would accept it; get another, or sign with the plain key");
}

/// Whether the key that the signature names made it, whoever's that is.
bool is_self_consistent(Bytes sshsig, const Statement& statement) {
  const std::string text = armoured(sshsig);
  return run_program(ssh_keygen, {.purpose = "check a signature",
                                  .arguments = {"-Y", "check-novalidate", "-n", statement.purpose,
                                                "-s", bytes_of(text)},
                                  .input = bytes_of(statement.text)})
      .succeeded();
}

// A certificate may be renewed while the work goes on, and readers want the one that began it.
ByteVector by_opening_key(Bytes sshsig, const Statement& statement, const OpeningSignature& opening,
                          const std::string& ssh_key) {
  ByteVector renamed = naming_key(sshsig, key_named_in(opening.sshsig));
  if (is_self_consistent(renamed, statement)) return renamed;
  throw Error(Code::usage, ssh_key + " is not the key that began this archive",
              "give that key to " + option::signing_key + ", or start again");
}

}  // namespace

OpeningSignature sign_opening(const std::string& ssh_key, const Header& header,
                              const FileKey& file_key) {
  const Seconds now = present_time();
  OpeningSignature opening{utc_text(now)};
  opening.sshsig =
      sshsig_of(opening_statement(header, file_key, opening.time), key_kept_with(opening, ssh_key));
  refuse_unusable_certificate(opening.sshsig, ssh_key, now);
  return opening;
}

void require_opening_key(const std::string& ssh_key, const Header& header,
                         const FileKey& file_key) {
  const auto& opening = header.signature;
  if (!opening ||
      !is_self_consistent(opening->sshsig, opening_statement(header, file_key, opening->time))) {
    throw Error(Code::damaged, "the archive's opening signature is missing or wrong",
                "nothing was written; start again without " + option::resume);
  }
  const Statement trial{"arc-trial", "This signature only shows that the key can be used.\n"};
  const ByteVector sshsig = sshsig_of(trial, key_kept_with(*opening, ssh_key));
  refuse_unusable_certificate(sshsig, ssh_key, present_time());
  by_opening_key(sshsig, trial, *opening, ssh_key);
}

ByteVector sign_closing(const std::string& ssh_key, const OpeningSignature& opening,
                        const Statement& statement) {
  return by_opening_key(sshsig_of(statement, key_kept_with(opening, ssh_key)), statement, opening,
                        ssh_key);
}

}  // namespace arc::detail
