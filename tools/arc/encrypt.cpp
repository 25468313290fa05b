#include <algorithm>
#include <cerrno>

#include "arc/writer.hpp"
#include "command.hpp"
#include "io/descriptors.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

void check_encrypt_options(const Arguments& arguments) {
  arguments.require("--resume", "--split");
  arguments.require("--chunk", "--header");
  arguments.require("--header", "--chunk");
  arguments.exclude("--plan", {"--output", "--split", "--chunk", "--from-command"});
  // The header fixes all the settings.
  arguments.exclude(
      "--chunk", {"--resume", "--from-command", "--cipher", "--kdf", "--iterations", "--kdf-memory",
                  "--chunk-size", "--compress", "--parity", "--label"});
  if (arguments.has("--split") && arguments.text("--output").value_or("-") == "-") {
    throw Error(Code::usage, "--split needs a name for its files", "add -o OUT");
  }
  const std::size_t count = arguments.operands.size();
  if (arguments.has("--from-command")) {
    if (count > 0 && arguments.after_dashes == count) return;
    throw Error(Code::usage, "--from-command takes a command after --, and no other input",
                "end the line with: --from-command -- COMMAND ARG...");
  }
  if (count > 1 && arguments.after_dashes == count) {
    throw Error(Code::usage, concat("arc encrypts one input, and was given ", count),
                "to run what follows -- as a command, add --from-command");
  }
  if (count > 1) {
    throw Error(
        Code::usage, concat("arc encrypts one input, and was given ", count),
        "name the output with -o, and pack several files with tar: tar c FILE... | arc encrypt");
  }
}

void read_compression(std::string_view text, WriteOptions& options) {
  const std::size_t colon = text.find(':');
  options.compression = compression_named(text.substr(0, colon));
  if (colon == std::string_view::npos) return;
  if (options.compression != Compression::zstd) {
    throw Error(Code::usage, "only zstd takes a level",
                "use --compress zstd:LEVEL, or give no level");
  }
  options.compression_level =
      static_cast<int>(parse_number("zstd's level", text.substr(colon + 1), 1, 22));
}

WriteOptions write_options_from(const Arguments& arguments) {
  WriteOptions options;
  if (const auto cipher = arguments.text("--cipher")) options.cipher = cipher_named(*cipher);
  options.kdf = kdf_from(arguments).value_or(options.kdf);
  options.chunk_size = arguments.size("--chunk-size").value_or(options.chunk_size);
  if (const auto compress = arguments.text("--compress")) read_compression(*compress, options);
  options.label = arguments.text("--label").value_or("");
  if (auto percent = arguments.text("--parity")) {
    if (percent->ends_with('%')) percent->pop_back();
    options.parity_percent = static_cast<unsigned>(parse_number("--parity", *percent, 0, 100));
  }
  return options;
}

/// Has the library judge the settings, so that nobody types a passphrase twice in vain.
void try_settings(const WriteOptions& options) {
  struct Nowhere final : Sink {
    void write(Bytes /*bytes*/) override {}
  } nowhere;
  const Writer never_used(nowhere, {Key::generate_symmetric()}, options);
}

Keys keys_to_lock_with(const Arguments& arguments, Keys keys, const WriteOptions& options) {
  if (keys.empty()) {
    try_settings(options);
    keys.push_back(ask_new_passphrase("Passphrase: "));
  }
  warn_of_outer_spaces(keys);
  const auto is_passphrase = [](const Key& key) { return key.kind() == Key::Kind::passphrase; };
  if (kdf_from(arguments) && std::none_of(keys.begin(), keys.end(), is_passphrase)) {
    say_warning("the KDF options have no effect, since no key is a passphrase");
  }
  return keys;
}

Destination checked_destination(const Arguments& arguments, const Names& inputs) {
  Destination destination{.name = arguments.text("--output").value_or("-"),
                          .overwrite = arguments.has("--force"),
                          .split = arguments.has("--split"),
                          .resume = arguments.has("--resume")};
  const auto chunk = arguments.number("--chunk");
  const std::string first =
      destination.split ? chunk_path(destination.name, chunk.value_or(0)) : destination.name;
  refuse_terminal(first);
  refuse_output_over(first, inputs);
  if (destination.split && !chunk) {
    refuse_output_over(destination.name, inputs);
    for (const std::string& old : chunk_paths(destination.name)) refuse_output_over(old, inputs);
  }
  if (destination.resume) return destination;
  try {
    try_output(first, destination.overwrite);
  } catch (const Error& error) {
    if (error.system_error() != EEXIST || !destination.split || chunk) throw;
    throw Error(error.code(), error.what(),
                "add --resume to finish that archive, or --force to replace it");
  }
  return destination;
}

struct EncryptJob {
  const Arguments& arguments;
  WriteOptions options;
  Keys keys;
  Names inputs;
};

void encrypt_everything(const EncryptJob& job, const std::string& input_name) {
  const Arguments& arguments = job.arguments;
  std::unique_ptr<Source> input;
  if (!arguments.has("--from-command")) input = std::make_unique<InputFile>(input_name);
  const Destination destination = checked_destination(arguments, job.inputs);
  const Keys keys = keys_to_lock_with(arguments, job.keys, job.options);
  if (!input) {
    input = std::make_unique<CommandOutput>(arguments.operands);
  } else if (input_name == "-" && is_terminal(standard_input)) {
    say_note("encrypting what you type; end it with Ctrl-D");
  }
  Progress progress(arguments, "encrypting");
  blaming_outer_spaces(keys, [&] {
    encrypt(*input, destination, keys, job.options, context_from(arguments, progress));
  });
  progress.finish();
}

void write_plan(const EncryptJob& job, const std::string& input_name, const std::string& name) {
  if (is_standard_output(name)) {
    throw Error(Code::usage, "--plan prints the number of chunks, so the header needs a file",
                "give --plan FILE");
  }
  InputFile input(input_name);
  refuse_output_over(name, job.inputs);
  refuse_output_over("-", job.inputs);
  OutputFile header(name, {.overwrite = job.arguments.has("--force")});
  const Keys keys = keys_to_lock_with(job.arguments, job.keys, job.options);
  const std::uint64_t chunks =
      plan_chunks(input, header, keys, job.options, context_from(job.arguments));
  print(concat(chunks, "\n"));
  header.commit();
}

void encrypt_one_chunk(const EncryptJob& job, const std::string& input_name, std::uint64_t chunk) {
  InputFile input(input_name);
  const Archive header(job.arguments.all("--header"));
  const Destination destination = checked_destination(job.arguments, job.inputs);
  Keys keys = job.keys;
  ask_unless_given(keys, header);
  Progress progress(job.arguments, "encrypting");
  blaming_outer_spaces(keys, [&] {
    encrypt_chunk(input, header, chunk, destination, keys, context_from(job.arguments, progress));
  });
  progress.finish();
}

void run_encrypt(const Arguments& arguments) {
  check_encrypt_options(arguments);
  const WriteOptions options = write_options_from(arguments);
  const auto chunk = arguments.number("--chunk");
  const std::string input = arguments.operands.empty() ? "-" : arguments.operands.front();
  KeySources sources(arguments, arguments.has("--from-command") ? Names{} : Names{input});
  const Keys keys = sources.given();
  if (keys.empty()) require_terminal();

  const EncryptJob job{arguments, options, keys, sources.inputs()};
  if (chunk) {
    encrypt_one_chunk(job, input, *chunk);
  } else if (const auto plan = arguments.text("--plan")) {
    write_plan(job, input, *plan);
  } else {
    encrypt_everything(job, input);
  }
}

}  // namespace

Command encrypt_command() {
  return {
      .name = "encrypt",
      .summary = "turn a file, a pipe or a command's output into an archive",
      .synopsis = "[INPUT] [-o OUT] [KEY...] [OPTION...]",
      .examples = {"tar c /home | arc encrypt --compress zstd --parity 5 -o home.arc",
                   "arc encrypt --key-file db.key -o db.arc --from-command -- pg_dump db",
                   "arc encrypt disk.img -R admins.txt --split -o rclone:s3:backups/disk"},
      .details =
          {"Writes an archive with a slot for each key. A producer that dies in a pipe looks "
           "like the end of the input, and leaves a valid short archive. With --from-command "
           "arc runs the producer itself, and seals the archive only if it exits with 0.",
           "--resume keeps the chunk files that match the input, with their settings, and "
           "writes the rest. To share one input among many writers, run --plan once, and then "
           "--header with --chunk for each number from 0 to one less than it printed. Both "
           "--resume and --chunk need a key that opens the archive: a public key is not enough."},
      .max_operands = Command::any_number,
      .options = with_key_options({
          {"--output", "-o", "FILE", "where to write (default: standard output)"},
          {"--from-command", "", "", "run what follows --; seal only if it succeeds"},
          {"--compress", "", "METHOD", "zstd, zstd:LEVEL (1-22), lz4 or none (default)",
           "zstd lz4 none"},
          {"--parity", "", "PERCENT", "add this much parity, to heal damage (try 5)"},
          {"--label", "", "TEXT", "say in the header what is inside; it is public"},
          {"--cipher", "", "CIPHER", "aes-256-ctr (default), chacha20, aes-256-ofb, ...",
           cipher_choices},
          kdf_option,
          iterations_option,
          kdf_memory_option,
          {"--chunk-size", "", "SIZE", "plaintext in each chunk, 1M to 64G (default: 1G)"},
          {"--split", "", "", "write a file for each chunk: OUT.000000 and so on"},
          {"--resume", "", "", "with --split: go on after a crash or an outage"},
          {"--plan", "", "FILE", "write only a header; print the number of chunks"},
          {"--header", "", "FILE", "with --chunk: the header that --plan wrote"},
          {"--chunk", "", "K", "write only chunk K of INPUT, counting from 0"},
      }),
      .run = run_encrypt,
  };
}

}  // namespace arc::cli
