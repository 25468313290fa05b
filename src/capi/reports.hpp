#pragma once

#include <string>
#include <vector>

#include "arc/info.hpp"
#include "arc/verify.hpp"
#include "arc/writer.hpp"

// Reports cross as JSON, which can gain fields without a change to the ABI. The fields are the
// command's.
namespace arc::capi {

std::string json_of(const Receipt& receipt);
std::string json_of(const Info& about, const std::vector<std::string>& files);
std::string json_of(const Report& report);

}  // namespace arc::capi
