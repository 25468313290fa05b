#include "receipt.hpp"

#include <chrono>

#include "json.hpp"
#include "messages.hpp"

namespace arc::cli {
namespace {

Json::Fields receipt_fields(const Receipt& receipt, bool is_plan, double seconds) {
  const auto known = [&](std::uint64_t number) { return receipt.finished ? Json(number) : Json(); };
  return {{"archive_id", receipt.archive_id},
          {"fingerprint", receipt.fingerprint},
          {"plaintext_size", known(receipt.plaintext_size)},
          {"stored_size", is_plan ? Json() : known(receipt.stored_size)},
          {"chunks", known(receipt.chunks)},
          {"kept_chunks", receipt.kept_chunks},
          {"seconds", seconds}};
}

}  // namespace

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
    print_json(receipt_fields(*latest, is_plan, time.count()), failure);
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
  report({});
}

}  // namespace arc::cli
