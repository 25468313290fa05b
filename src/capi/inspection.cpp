#include "capi/boundary.hpp"
#include "capi/options.hpp"
#include "capi/place.hpp"
#include "capi/task.hpp"
#include "json/reports.hpp"

namespace arc::capi {
namespace {

template <class Look>
auto inspect(const arc_storage* storage, const arc_options* given, bool search_everywhere,
             Look look) {
  arc_options options = given != nullptr ? *given : arc_options{};
  const OwnedDispatcher dispatcher(options.callbacks);
  options.context = dispatcher->attach(options.context);
  options.reading.search_everywhere = search_everywhere;
  const auto place = std::make_shared<Place>(storage, Place::Use::reading, *dispatcher);
  return result_of_task(*dispatcher, [=] { return look(place->open(options.reading), options); });
}

std::string describe_as_json(const Archive& archive, const arc_options& options) {
  const Info about = info(archive, options.keys, options.context);
  return json::Json::object(json::fields_of(about, archive.files())).text();
}

std::string report_as_json(const Report& report) {
  return json::Json::object(json::fields_of(report, "repairable")).text();
}

Report verify_all(const Archive& archive, const arc_options& options) {
  return verify(archive, options.keys, {}, options.context);
}

}  // namespace
}  // namespace arc::capi

using arc::capi::cleared, arc::capi::exported, arc::capi::guarded, arc::capi::inspect;

arc_status arc_info(const arc_storage* storage, const arc_options* options, char** json,
                    arc_error** error) {
  return guarded(error, [&] {
    char*& result = cleared(json, "json");
    result = exported(inspect(storage, options, false, arc::capi::describe_as_json));
  });
}

arc_status arc_verify(const arc_storage* storage, const arc_options* options, char** json,
                      arc_error** error) {
  return guarded(error, [&] {
    if (json != nullptr) *json = nullptr;
    const arc::Report report = inspect(storage, options, true, arc::capi::verify_all);
    if (json != nullptr) *json = exported(arc::capi::report_as_json(report));
    if (report.failure) throw arc::Error(*report.failure);
  });
}
