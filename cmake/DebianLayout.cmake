# Run on the .deb's files before they are packed: Debian compresses manual pages, and its zsh looks
# in another folder.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)
