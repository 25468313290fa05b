#include "capi/decryption.hpp"

namespace arc::capi {

void Decryption::open(const arc_options& options, const Context& context) {
  detail::OpenedArchive& archive =
      archive_.emplace(place_.open(options.reading), options.keys, context);
  is_local_ = archive.session().volumes().has_local_paths();
  if (archive.can_seek()) archive.session().warn_if_first_copy_is_damaged();
}

void Decryption::start(std::function<void()> work) {
  dispatcher_.start(
      [self = shared_from_this(), work = std::move(work)](Task& /*task*/) { work(); });
}

}  // namespace arc::capi
