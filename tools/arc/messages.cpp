#include "messages.hpp"

#include <atomic>
#include <mutex>

#include "os/standard_streams.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

struct Voice {
  std::mutex mutex;
  std::size_t status_width = 0;
  std::atomic<bool> notes_silenced = false;
};

Voice& voice() {
  static Voice one;
  return one;
}

void replace_status(const std::string& text, std::size_t status_width) {
  const std::lock_guard lock(voice().mutex);
  const std::size_t old_width = voice().status_width;
  const std::string erase = old_width == 0 ? "" : concat("\r", std::string(old_width, ' '), "\r");
  // There is nowhere to report a failure of standard error.
  os::write_text(os::standard_error, erase + text);
  voice().status_width = status_width;
}

void say(std::string_view kind, std::string_view message) {
  replace_status(concat("arc: ", kind, harmless(message), "\n"), 0);
}

}  // namespace

void say_error(const Error& error) {
  say("error: ", error.what());
  const std::uint64_t position = error.position().value_or(0);
  const std::string place = concat("plaintext offset ", position);
  if (position > 0 && std::string_view(error.what()).find(place) == std::string_view::npos) {
    say("", "the first byte not delivered is at " + place);
  }
  if (!error.hint().empty()) say("hint: ", error.hint());
}

void say_warning(std::string_view message) {
  say("warning: ", message);
}

void say_note(std::string_view message) {
  if (!voice().notes_silenced) say("", message);
}

void silence_notes() {
  voice().notes_silenced = true;
}

void show_status(std::string_view text) {
  const std::string line = harmless(text);
  replace_status(line, line.size());
}

void print(std::string_view text) {
  show_status("");
  if (const std::error_code failure = os::write_text(os::standard_output, text)) {
    throw Error(Code::io, "cannot write to standard output: " + failure.message(), {}, {},
                failure.value());
  }
}

}  // namespace arc::cli
