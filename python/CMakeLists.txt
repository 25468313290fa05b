# The component "python" is the package arcstream, with its own copy of the C library. pip installs
# it through pyproject.toml; the tests and the benchmark take it from their build.
set(in_package DESTINATION arcstream COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY arcstream/ ${in_package} PATTERN __pycache__ EXCLUDE)
install(TARGETS arc_c LIBRARY ${in_package} NAMELINK_SKIP)

find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python_EXECUTABLE}]]
    [[${CMAKE_CURRENT_SOURCE_DIR}/declare.py]] [[${PROJECT_SOURCE_DIR}/include/arc/arc.h]]
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/arcstream/_ffi.py\")"
  COMPONENT python EXCLUDE_FROM_ALL)
