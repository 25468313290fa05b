#include "capi/reports.hpp"

#include <nlohmann/json.hpp>

#include "capi/boundary.hpp"

namespace arc::capi {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Value>
Json unless_empty(const Value& value) {
  return value == Value{} ? Json() : Json(value);
}

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

std::string one_line(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json slot_json(const SlotInfo& slot) {
  return {{"number", slot.number},
          {"kind", slot.kind},
          {"known", slot.known},
          {"passphrase", slot.passphrase},
          {"salt", unless_empty(slot.salt)},
          {"iterations", or_null(slot.iterations)},
          {"memory", or_null(slot.memory)}};
}

Json run_json(const ChunkRun& run) {
  return {{"first", run.first}, {"count", or_null(run.count)}};
}

Json range_json(Range range) {
  const bool is_endless = range.length >= Range::to_end - range.offset;
  return {{"offset", range.offset}, {"length", is_endless ? Json() : Json(range.length)}};
}

Json damage_json(const Damage& damage) {
  return {{"kind", name_of(damage.kind)},
          {"file", damage.file},
          {"chunk", damage.chunk},
          {"stored", range_json(damage.stored)},
          {"plaintext", damage.plaintext ? range_json(*damage.plaintext) : Json()},
          {"repairable", damage.repairable},
          {"description", with_c_names(damage.description)}};
}

Json signature_json(const std::optional<Signature>& signature) {
  if (!signature) return nullptr;
  const bool is_checked = signature->state != Signature::State::unchecked;
  const char* const checked = signature->state == Signature::State::whole ? "whole" : "begun";
  const auto known = [&](const std::string& text) { return is_checked ? Json(text) : Json(); };
  return {{"state", is_checked ? checked : "unchecked"},
          {"signer", known(signature->signer)},
          {"key", known(signature->key)},
          {"time", known(signature->time)}};
}

}  // namespace

std::string json_of(const Receipt& receipt) {
  return one_line({{"archive_id", receipt.archive_id},
                   {"fingerprint", receipt.fingerprint},
                   {"plaintext_size", receipt.plaintext_size},
                   {"stored_size", receipt.stored_size},
                   {"chunks", receipt.chunks},
                   {"kept_chunks", receipt.kept_chunks}});
}

std::string json_of(const Info& about, const std::vector<std::string>& files) {
  const Json parity = {{"data_frames", about.group_data_frames},
                       {"parity_frames", about.group_parity_frames}};
  return one_line({{"format", about.format},
                   {"archive_id", about.archive_id},
                   {"fingerprint", unless_empty(about.fingerprint)},
                   {"label", unless_empty(about.label)},
                   {"cipher", name_of(about.cipher)},
                   {"mac", about.mac},
                   {"header_size", about.header_size},
                   {"chunk_size", about.chunk_size},
                   {"frame_size", about.frame_size},
                   {"compression", name_of(about.compression)},
                   {"compression_level", unless_empty(about.compression_level)},
                   {"block_size", unless_empty(about.block_size)},
                   {"parity", about.group_parity_frames > 0 ? parity : Json()},
                   {"annex", about.annex},
                   {"signature", signature_json(about.signature)},
                   {"linked", about.linked},
                   {"generation", about.generation},
                   {"slots", array_of(about.slots, slot_json)},
                   {"opened_slot", or_null(about.opened_slot)},
                   {"files", files},
                   {"stored_size", or_null(about.stored_size)},
                   {"chunks", or_null(about.chunks)},
                   {"plaintext_size", or_null(about.plaintext_size)},
                   {"missing_chunks", array_of(about.missing_chunks, run_json)},
                   {"authenticated", about.authenticated}});
}

std::string json_of(const Report& report) {
  return one_line({{"stored_size", report.stored_size},
                   {"chunks", report.chunks},
                   {"frames", report.frames},
                   {"authenticated", report.authenticated},
                   {"linked", report.linked},
                   {"signature", signature_json(report.signature)},
                   {"damage", array_of(report.damage, damage_json)}});
}

}  // namespace arc::capi
