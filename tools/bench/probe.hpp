#pragma once

#include <map>
#include <string>

namespace arc::probe {

using Figures = std::map<std::string, double>;

/// Bytes per second of each inner loop on one core. `file` feeds the loop that reads.
Figures time_loops(const std::string& file);

/// Seconds in each stage of the pipeline, and in all, while one thread does the work.
Figures time_stages(bool encrypting, const std::string& key_file, const std::string& input,
                    const std::string& output);

}  // namespace arc::probe
