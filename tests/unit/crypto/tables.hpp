#pragma once

#include <istream>
#include <utility>

#include "catch.hpp"
#include "kernels/dispatch.hpp"
#include "support.hpp"

namespace arc::test {

/// Every table that this machine can run, whether or not it would be chosen here. They skip the
/// self-tests, which would hide a broken kernel behind the library.
inline std::vector<std::pair<std::string, detail::Kernels>> runnable_tables() {
  detail::Processor processor = detail::this_processor();
  processor.avx512 = false;
  std::vector<std::pair<std::string, detail::Kernels>> tables = {{"the libraries", {}}};
  for (processor.sha_ni_lanes = 2; processor.sha_ni && processor.sha_ni_lanes <= 3;
       ++processor.sha_ni_lanes) {
    tables.emplace_back("SHA-NI in " + std::to_string(processor.sha_ni_lanes) + " lanes",
                        detail::kernels_for(processor));
  }
  if (processor.sha_ni && detail::this_processor().avx512) {
    detail::Processor wide = detail::this_processor();
    wide.sha_ni_lanes = 3;
    tables.emplace_back("AVX-512", detail::kernels_for(wide));
  }
  if (detail::Processor wide = detail::this_processor(); wide.avx512) {
    wide.sha_ni = false;
    tables.emplace_back("AVX-512 without SHA-NI", detail::kernels_for(wide));
  }
  processor.sha_ni = false;
  if (processor.aes_ni || processor.avx2) {
    tables.emplace_back("all but SHA-NI", detail::kernels_for(processor));
  }
  return tables;
}

/// Puts a table in use until the end of the scope.
class UsingKernels {
 public:
  explicit UsingKernels(const detail::Kernels& table) { detail::use_kernels(table); }
  UsingKernels(const UsingKernels&) = delete;
  UsingKernels& operator=(const UsingKernels&) = delete;
  ~UsingKernels() { detail::use_kernels(before_); }

 private:
  detail::Kernels before_ = detail::kernels();
};

template <class Check>
void with_each_table(Check check) {
  for (const auto& table : runnable_tables()) {
    INFO("on " << table.first);
    const UsingKernels in_use(table.second);
    check();
  }
}

inline Data unhex(std::string_view hex) {
  Data bytes(hex.size() / 2);
  REQUIRE(detail::from_hex(hex, bytes));
  return bytes;
}

/// The next string under `name` in JSON that has no escapes in it.
inline std::string next_json_string(std::istream& json, const std::string& name) {
  std::string text;
  while (std::getline(json, text, '"') && text != name) {
  }
  std::getline(json, text, '"');
  std::getline(json, text, '"');
  return json ? text : "";
}

}  // namespace arc::test
