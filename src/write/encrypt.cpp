#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "base/errors.hpp"
#include "keys/fingerprint.hpp"
#include "write/chunk_files.hpp"
#include "write/new_archive.hpp"
#include "write/resume.hpp"
#include "write/session.hpp"

namespace arc {
namespace detail {
namespace {

Receipt encrypt_new(Source& input, ChunkSink& sink, const Parameters& parameters, const Keys& keys,
                    const WriteOptions& options, const Context& context) {
  WriteSession session(KeyedHeader::draw(parameters, keys, options, context), sink, context);
  session.write_from(input);
  return session.finish();
}

ChunkSet existing_chunk_set(const Source& input, const Destination& destination) {
  if (destination.name == "-") {
    throw Error(Code::usage, "chunk files need a name", "give one with Destination::name");
  }
  ChunkSet existing(destination.name);
  if (existing.whole) refuse_to_replace_input(input, existing.whole->name);
  for (const auto& [chunk, object] : existing.chunks) refuse_to_replace_input(input, object.name);

  if (existing.whole && (destination.resume || !destination.overwrite)) {
    throw Error(
        Code::usage, existing.whole->name + " exists, and would hide the chunk files",
        "move it away, or replace it with Destination::overwrite and without Destination::resume");
  }
  if (!existing.chunks.empty() && !destination.overwrite && !destination.resume) {
    throw Error(
        Code::usage, existing.chunks.begin()->second.name + " exists",
        "use Destination::resume to finish that archive, or Destination::overwrite to replace it");
  }
  if (destination.resume || destination.overwrite) remove_abandoned_uploads(destination.name);
  return existing;
}

}  // namespace
}  // namespace detail

void encrypt(Source& input, const Destination& destination, const Keys& keys,
             const WriteOptions& options, const Context& context) {
  const detail::Parameters parameters = detail::parameters_for(options);
  if (destination.expect && !destination.resume) {
    throw Error(Code::usage, "a new archive has a new fingerprint",
                "leave out Destination::expect, or add Destination::resume");
  }
  if (destination.expect) detail::parse_fingerprint(*destination.expect);
  if (!destination.split) {
    if (destination.resume)
      throw Error(Code::usage, "only chunk files can be resumed", "add Destination::split");
    detail::refuse_to_replace_input(input, destination.name);
    OutputFile output(destination.name, {destination.overwrite});
    detail::JoinedChunks chunks(output);
    const Receipt receipt = detail::encrypt_new(input, chunks, parameters, keys, options, context);
    output.commit();
    detail::finish_receipt(receipt, context);
    return;
  }
  const detail::ChunkSet existing = detail::existing_chunk_set(input, destination);
  if (destination.resume && !existing.chunks.empty()) {
    detail::finish_receipt(resume_archive(input, destination, existing, keys, options, context),
                           context);
    return;
  }
  if (destination.expect) {
    detail::warn(context, "nothing of " + destination.name +
                              " is stored, so it is begun anew, with a new fingerprint");
  }
  detail::ChunkFiles files(destination.name, 0, existing);
  detail::finish_receipt(detail::encrypt_new(input, files, parameters, keys, options, context),
                         context);
}

}  // namespace arc
