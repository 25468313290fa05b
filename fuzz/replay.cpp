// Runs saved inputs through a target, with no fuzzing engine.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include "targets/targets.hpp"

int main(int count, char** arguments) {
  namespace fs = std::filesystem;
  std::vector<fs::path> inputs;
  for (int i = 2; i < count; ++i) {
    if (fs::is_directory(arguments[i])) {
      inputs.insert(inputs.end(), fs::directory_iterator(arguments[i]), {});
    } else {
      inputs.emplace_back(arguments[i]);
    }
  }
  if (inputs.empty()) {
    std::cerr << "usage: arc_replay TARGET FILE_OR_FOLDER...\n";
    return 2;
  }
  for (const fs::path& input : inputs) {
    std::cerr << input.string() << '\n';
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(fs::file_size(input)));
    std::ifstream file(input, std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    arc::fuzz::run_target(arguments[1], bytes);
  }
}
