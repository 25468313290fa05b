#include "arc/rekey.hpp"

#include <algorithm>

#include "arc/files.hpp"
#include "command.hpp"
#include "io/terminal.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

KeyChanges key_changes_from(const Arguments& arguments, KeySources& sources) {
  KeyChanges changes{.kdf = kdf_from(arguments)};
  for (const Key& key : sources.from_option("--new-passphrase-file", KeyForm::passphrase_file)) {
    changes.replacement = key;
  }
  for (const auto& [option, form] :
       {std::pair("--add-passphrase-file", KeyForm::passphrase_file),
        std::pair("--add-key-file", KeyForm::key_file),
        std::pair("--add-recipient", KeyForm::recipient),
        std::pair("--add-recipients-file", KeyForm::recipients_file)}) {
    const Keys more = sources.from_option(option, form);
    changes.add.insert(changes.add.end(), more.begin(), more.end());
  }
  for (const auto& [option, form] :
       {std::pair("--remove-recipient", KeyForm::recipient),
        std::pair("--remove-recipients-file", KeyForm::recipients_file)}) {
    const Keys more = sources.from_option(option, form);
    changes.remove_recipients.insert(changes.remove_recipients.end(), more.begin(), more.end());
  }
  for (const std::string& number : arguments.all("--remove-slot")) {
    changes.remove.push_back(static_cast<unsigned>(
        parse_number("--remove-slot", number, 0, std::numeric_limits<unsigned>::max())));
  }
  return changes;
}

bool is_passphrase(const Key& key) {
  return key.kind() == Key::Kind::passphrase;
}

/// Only a passphrase gives way to a new one, whatever other key opens the archive.
void ask_for_old_passphrase(Keys& keys, const Archive& archive) {
  if (std::any_of(keys.begin(), keys.end(), is_passphrase)) return;
  const std::vector<SlotInfo> slots = archive.slots();
  if (std::none_of(slots.begin(), slots.end(), std::mem_fn(&SlotInfo::passphrase))) {
    throw Error(Code::usage, "this archive has no passphrase to change",
                "give it one with --add-passphrase-file FILE");
  }
  if (!has_terminal()) return;
  Keys typed;
  ask_unless_given(typed, archive);
  keys.push_back(typed.front());
}

void tell_of_rekey(const RekeyReport& report, const std::optional<std::string>& header_name) {
  if (header_name) {
    say_note("the archive is unchanged; to use the new header, give it with --header");
  } else if (report.copies_written == 0) {
    say_note("nothing had to change");
  } else {
    say_note(concat("rewrote the header in ", counted(report.copies_written, "place")));
  }
  for (const SlotInfo& slot : report.slots)
    say_note(concat("slot ", slot.number, ": ", slot_text(slot)));
  say_note("old copies of the archive or of its header still open with the old keys");
}

void run_rekey(const Arguments& arguments) {
  if (arguments.has("--recipient") || arguments.has("--recipients-file")) {
    throw Error(Code::usage, "a public key cannot open an archive, and -r and -R add no slot",
                "use --add-recipient or --add-recipients-file");
  }
  const Names names = archive_names(arguments);
  KeySources sources(arguments, names);
  Keys keys = sources.given_to_open();
  KeyChanges changes = key_changes_from(arguments, sources);
  const bool ask_for_change = !changes.replacement && changes.add.empty() &&
                              changes.remove.empty() && changes.remove_recipients.empty() &&
                              !changes.kdf;
  if (ask_for_change && !has_terminal()) {
    throw Error(Code::usage,
                "no change is named, and there is no terminal to ask for a new passphrase",
                "give --new-passphrase-file FILE, or see 'arc rekey --help'");
  }
  if (keys.empty() && is_stream(names.front())) require_terminal();

  const Archive archive = open_archive(arguments, names, Search::near_the_ends);
  const auto header_name = arguments.text("--output");
  std::optional<OutputFile> header;
  if (header_name) {
    refuse_output_over(*header_name, sources.inputs());
    refuse_output_over(*header_name, archive.files());
    header.emplace(*header_name, OutputOptions{.overwrite = arguments.has("--force")});
  }
  if (ask_for_change || changes.replacement) ask_for_old_passphrase(keys, archive);
  ask_unless_given(keys, archive);
  if (ask_for_change) changes.replacement = ask_new_passphrase("New passphrase: ");
  Keys new_keys = changes.add;
  if (changes.replacement) new_keys.push_back(*changes.replacement);
  warn_of_outer_spaces(new_keys);

  const Context context = context_from(arguments);
  RekeyReport report;
  blaming_outer_spaces(keys, [&] {
    report = header ? rekey_to(*header, archive, keys, changes, context)
                    : rekey(archive, keys, changes, context);
  });
  if (header) header->commit();
  tell_of_rekey(report, header_name);
}

}  // namespace

Command rekey_command() {
  return {
      .name = "rekey",
      .summary = "change, add or remove keys, without encrypting again",
      .synopsis = "ARCHIVE... [KEY...] [CHANGE...]",
      .examples = {"arc rekey home.arc          # asks for the old and the new passphrase",
                   "arc rekey db.arc --key-file db.key --add-recipients-file admins.txt",
                   "arc rekey db.arc -i admin.key --remove-slot 0",
                   "arc rekey /cdrom/home.arc --kdf-memory 1G -o home.header"},
      .details =
          {"Rewrites every header copy, and nothing else. KEY must open the archive as it is. "
           "With no change named, rekey asks for a new passphrase. If it is stopped, run the same "
           "command again to finish the job.",
           "The KDF options apply to new passphrases or, if there are none, to the slots that the "
           "given passphrases open. Without --kdf, a cost that is not named stays as it is.",
           "This is not revocation: old copies of the archive or of its header still open with "
           "the old keys."},
      .min_operands = 1,
      .max_operands = Command::any_number,
      .options = with_key_options({
          {"--new-passphrase-file", "", "FILE", "change the given passphrase to this one"},
          {"--add-passphrase-file", "", "FILE", "add a slot for a passphrase", "", true},
          {"--add-key-file", "", "FILE", "add a slot for a symmetric key", "", true},
          {"--add-recipient", "", "KEY", "add a slot for a public key of age or SSH", "", true},
          {"--add-recipients-file", "", "FILE", "add a slot for each public key in FILE", "", true},
          {"--remove-recipient", "", "KEY", "remove the slot of a public key", "", true},
          {"--remove-recipients-file", "", "FILE", "remove the slot of each public key in FILE", "",
           true},
          {"--remove-slot", "", "N", "remove a slot, by its number in 'arc info'", "", true},
          kdf_option,
          iterations_option,
          kdf_memory_option,
          {"--output", "-o", "FILE", "write a new header here; leave the archive alone"},
          expect_option,
          header_option,
      }),
      .run = run_rekey,
  };
}

}  // namespace arc::cli
