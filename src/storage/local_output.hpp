#pragma once

#include "storage/storage.hpp"

namespace arc::detail {

/// `create_object` for a path on this machine, or "-".
std::unique_ptr<Upload> create_local_output(const std::string& name, const OutputOptions& options);

}  // namespace arc::detail
