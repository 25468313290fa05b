#include "capi/boundary.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <system_error>
#include <utility>

#include "arc/context.hpp"
#include "base/options.hpp"

namespace arc::capi {
namespace {

// What only the command can do goes by the command's name. No name here may start a later one.
constexpr std::pair<std::string_view, std::string_view> c_name_for[] = {
    {"arc::encrypt_chunk()", "'arc encrypt --chunk'"},
    {"arc::info()", "arc_info()"},
    {"arc::plan_chunks()", "'arc encrypt --plan'"},
    {"arc::rekey()", "'arc rekey'"},
    {"arc::repair()", "'arc repair'"},
    {"arc::salvage()", "'arc decrypt --salvage'"},
    {"arc::verify()", "arc_verify()"},
    {"Archive::chunk_range()", "'arc decrypt --chunk'"},
    {"Context::kdf_budget", "ARC_OPTION_KDF_BUDGET"},
    {"Destination::expect", "ARC_OPTION_EXPECT"},
    {"Destination::name", "the storage's name"},
    {"Destination::overwrite", "ARC_OPTION_OVERWRITE"},
    {"Destination::resume", "ARC_OPTION_RESUME"},
    {"Destination::split", "ARC_OPTION_SPLIT"},
    {"Destination::write_only", "ARC_OPTION_WRITE_ONLY"},
    {"KdfOptions::iterations", "ARC_OPTION_ITERATIONS"},
    {"KdfOptions::memory", "ARC_OPTION_KDF_MEMORY"},
    {"Key::generate_identity()", "arc_key_generate(ARC_KEY_IDENTITY)"},
    {"Key::generate_symmetric()", "arc_key_generate(ARC_KEY_SYMMETRIC)"},
    {"Key::public_key()", "arc_key_public()"},
    {"Key::read_identities()", "arc_key_load(ARC_KEY_IDENTITY)"},
    {"Key::read_passphrase()", "arc_key_load(ARC_KEY_PASSPHRASE)"},
    {"Key::read_recipients()", "arc_key_load(ARC_KEY_RECIPIENT)"},
    {"Key::read_symmetric()", "arc_key_load(ARC_KEY_SYMMETRIC)"},
    {"Key::recipient()", "arc_key_parse(ARC_KEY_RECIPIENT)"},
    {"OpenOptions::expect", "ARC_OPTION_EXPECT"},
    {"OpenOptions::header", "ARC_OPTION_HEADER"},
    {"OpenOptions::signers", "ARC_OPTION_SIGNERS"},
    {"WriteOptions::chunk_size", "ARC_OPTION_CHUNK_SIZE"},
    {"WriteOptions::label", "ARC_OPTION_LABEL"},
    {"WriteOptions::mac", "ARC_OPTION_MAC"},
    {"WriteOptions::signing_key", "ARC_OPTION_SIGN"},
};

[[gnu::constructor]] void spell_for_c() {
  option::spell_for(&option::Option::c);
}

/// The error and its texts lie in one block, so that one `free` serves.
arc_status report_failure(arc_error** error, arc_error failure) noexcept {
  if (error == nullptr) return failure.status;
  try {
    const std::string message = with_c_names(failure.message);
    const std::string texts = message + '\0' + with_c_names(failure.hint) + '\0';
    if (void* const block = std::malloc(sizeof failure + texts.size())) {
      char* const place = static_cast<char*>(block) + sizeof failure;
      texts.copy(place, texts.size());
      failure.message = place;
      failure.hint = place + message.size() + 1;
      *error = new (block) arc_error(failure);
    }
  } catch (const std::bad_alloc&) {
    *error = nullptr;
  }
  return failure.status;
}

}  // namespace

arc_status report_current_exception(arc_error** error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    const auto position = failure.position();
    return report_failure(error, {static_cast<arc_status>(failure.code()), failure.system_error(),
                                  position ? static_cast<std::int64_t>(*position) : -1,
                                  failure.what(), failure.hint().c_str()});
  } catch (const Cancelled&) {
    return report_failure(error, {ARC_ERROR_CANCELLED, ECANCELED, -1, "it was cancelled", ""});
  } catch (const std::bad_alloc&) {
    return report_failure(error, {ARC_ERROR_IO, ENOMEM, -1, "out of memory", ""});
  } catch (const std::system_error& failure) {
    return report_failure(error, {ARC_ERROR_IO, failure.code().value(), -1, failure.what(), ""});
  } catch (const std::exception& failure) {
    return report_failure(error, {ARC_ERROR_IO, 0, -1, failure.what(), ""});
  } catch (...) {
    return report_failure(error, {ARC_ERROR_IO, 0, -1, "a callback threw an exception", ""});
  }
}

char* exported(const std::string& text) {
  void* const copy = std::malloc(text.size() + 1);
  if (copy == nullptr) throw std::bad_alloc();
  return static_cast<char*>(std::memcpy(copy, text.c_str(), text.size() + 1));
}

std::string with_c_names(std::string_view message) {
  std::string text(message);
  for (const auto& [old, name] : c_name_for) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += name.size()) {
      text.replace(at, old.size(), name);
    }
  }
  return text;
}

}  // namespace arc::capi

// Not in arc.h: it is for the Python package, whose copy of this library is its own.
extern "C" [[gnu::visibility("default")]] void arc_spell_for_python() {
  arc::option::spell_for(&arc::option::Option::python);
}

const char* arc_version() {
  return arc::version();
}

void arc_free(void* error_or_text) {
  std::free(error_or_text);
}
