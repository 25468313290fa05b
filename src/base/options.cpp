#include "base/options.hpp"

#include <atomic>

namespace arc::option {
namespace {

constinit std::atomic<std::string_view Option::*> chosen_column = &Option::cpp;

}  // namespace

void spell_for(std::string_view Option::*front_end) noexcept {
  chosen_column = front_end;
}

std::string spelled(const Option& option) {
  return std::string(option.*chosen_column.load());
}

std::string operator+(const std::string& text, const Option& option) {
  return text + spelled(option);
}

std::string operator+(const Option& option, const std::string& text) {
  return spelled(option) + text;
}

}  // namespace arc::option
