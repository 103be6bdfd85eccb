# Run by cpack on the files that it is about to pack. Debian keeps manual pages compressed.

file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/hcasim*.1")
execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
