#include "targets/targets.hpp"

static std::string_view chosen_target;

// libFuzzer ignores options with two dashes, and passes them on to the processes that it starts.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view option = "--target=";
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with(option)) chosen_target = argument.substr(option.size());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  arc::fuzz::run_target(chosen_target, {data, size});
  return 0;
}
