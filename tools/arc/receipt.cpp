#include "receipt.hpp"

#include <chrono>

#include "json.hpp"
#include "json/reports.hpp"
#include "messages.hpp"
#include "text.hpp"

namespace arc::cli {

void with_receipt(const Arguments& arguments, Context context,
                  const std::function<void(const Context&)>& write) {
  const auto start = std::chrono::steady_clock::now();
  const bool is_plan = arguments.has("--plan");
  const bool may_be_continued = is_plan || (arguments.has("--split") && !arguments.has("--chunk"));
  std::optional<Receipt> latest;
  context.on_receipt = [&](const Receipt& receipt) {
    latest = receipt;
    const bool begins = !receipt.finished && receipt.kept_chunks == 0;
    if (begins && may_be_continued) say_note("fingerprint " + receipt.fingerprint);
  };
  const auto report = [&](const std::optional<Error>& failure) {
    if (!latest || !arguments.has("--json")) return;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    Json::Fields fields = json::fields_of(*latest, is_plan);
    fields.emplace_back("seconds", time.count());
    print_json(std::move(fields), failure);
  };
  try {
    write(context);
  } catch (const Error& error) {
    // The note was dropped, and a resume may need it.
    if (latest && may_be_continued && arguments.has("--quiet")) {
      say_warning("the unfinished archive has the fingerprint " + latest->fingerprint);
    }
    report(error);
    throw;
  }
  if (latest && latest->plaintext_size == 0) {
    say_warning("the input is empty, so the archive holds nothing");
  }
  try {
    report({});
  } catch (const Error& error) {
    // Any status but 0 says that an older archive is still in its place.
    if (!latest || !(arguments.has("--force") || arguments.has("--resume"))) throw;
    say_warning(concat("the archive is stored, with the fingerprint ", latest->fingerprint,
                       ", but its receipt is lost: ", error.what()));
  }
}

}  // namespace arc::cli
