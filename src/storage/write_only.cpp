#include "base/options.hpp"
#include "storage/rclone.hpp"
#include "storage/storage.hpp"

// How an upload that may only put objects keeps from replacing one.
namespace arc::detail {
namespace {

/// The store's refusal, if that is its answer. After an outage nothing is known, so that is thrown.
template <class Look>
std::optional<std::string> refusal_of(Look look, const std::string& name) {
  try {
    look();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.system_error() == EACCES) return error.what();
    if (error.code() != Code::io || error.system_error() == ENOENT) throw;
    throw Error(error.code(), error.what(),
                "check the remote with rclone itself; " + option::overwrite +
                    " uploads with no look, and replaces any " + name);
  }
}

void refuse_what_is_listed(const std::string& name) {
  const SwapState found = read_swap_state(name);
  if (found.set_aside) throw already_exists(found.set_aside->name);
  for (const Listing* listing : {&found.present, &found.successor}) {
    if (listing->whole) throw already_exists(listing->whole->name);
    if (!listing->chunks.empty()) throw already_exists(listing->chunks.begin()->second.name);
  }
}

void refuse_if_found(const std::string& name) {
  if (find_object(name)) throw already_exists(name);
}

/// An older rclone drops the condition, and uploads all the same.
void require_conditions_on_s3(const std::string& name) {
  if (rclone_version() >= std::pair{1, 73}) return;
  throw Error(Code::io,
              "cannot tell whether " + name +
                  " exists: listing is refused, and a conditional upload to S3 needs rclone 1.73",
              "allow s3:ListBucket, or install a newer rclone, or add " + option::overwrite +
                  " and use a new name each time");
}

}  // namespace

Naming naming_for_write_only(const std::string& name, bool overwrite) {
  if (overwrite) return Naming::at_once;
  const auto refusal = refusal_of([&] { refuse_what_is_listed(name); }, name);
  // Some stores take no conditions, and fail on one. So it is set only where nothing else helps.
  if (!refusal) return Naming::at_once;
  for (const std::string& object : {name, chunk_file_name(name, 0)}) {
    refusal_of([&] { refuse_if_found(object); }, name);
  }
  if (is_answer_of_s3(*refusal)) require_conditions_on_s3(name);
  return Naming::at_once_if_free;
}

}  // namespace arc::detail
