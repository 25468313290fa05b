// Measures what the command cannot show, and prints it as a JSON object.
#include "probe.hpp"

#include <iostream>
#include <vector>

namespace {

void print_figures(const arc::probe::Figures& figures) {
  const char* separator = "{";
  for (const auto& [name, value] : figures) {
    std::cout << separator << '"' << name << "\": " << value;
    separator = ", ";
  }
  std::cout << "}\n";
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> given(words + 1, words + count);
  if (given.size() == 2 && given[0] == "loops") {
    print_figures(arc::probe::time_loops(given[1]));
  } else if (given.size() == 4 && (given[0] == "encrypt" || given[0] == "decrypt")) {
    print_figures(arc::probe::time_stages(given[0] == "encrypt", given[1], given[2], given[3]));
  } else {
    std::cerr << "usage: arc_probe loops FILE | encrypt|decrypt KEY_FILE INPUT OUTPUT\n";
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "arc_probe: " << error.what() << '\n';
  return 1;
}
