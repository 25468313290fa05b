#pragma once

#include <string>
#include <vector>

#include "os/file.hpp"

namespace arc::detail {

/// Followed by a number, it names what the process has open, on any system.
inline constexpr std::string_view descriptor_folder = "/dev/fd/";

/// What a name leads to, where "-" stands for the stream `standard`. Nothing, for a remote.
os::Status status_of_name(const std::string& name, int standard);
/// Throws if writing `output` would change one of `inputs`, by whatever name or link.
void refuse_output_over(const std::string& output, const std::vector<std::string>& inputs);
[[noreturn]] void refuse_same_file(const std::string& output, const std::string& input);

}  // namespace arc::detail
