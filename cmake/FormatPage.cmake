# Prints the manual page arc(5): the specification, with a NAME section in place of its title.
file(READ ${SPEC} text)
string(FIND "${text}" "\n" title_end)
string(SUBSTRING "${text}" ${title_end} -1 text)
string(REPLACE "\n##" "\n#" text "${text}")
file(WRITE generated/arc.5.md "# NAME\n\narc - the encrypted archive format\n\n# DESCRIPTION\n${text}")
execute_process(
  COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super --parse-no-metadata
    -M title=ARC -M section=5 -M "source=arc ${VERSION}" generated/arc.5.md
  COMMAND_ERROR_IS_FATAL ANY)
