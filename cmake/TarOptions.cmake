# Each option starts on if its library is installed.
pkg_check_modules(ARC_LIBARCHIVE QUIET libarchive>=3.6)
pkg_check_modules(ARC_FUSE QUIET fuse3>=3.8)
include(CMakeDependentOption)
option(ARC_TAR "Read tars, with libarchive: list, extract and the index" ${ARC_LIBARCHIVE_FOUND})
cmake_dependent_option(ARC_MOUNT "Build mount, with libfuse3"
  "${ARC_FUSE_FOUND}" "ARC_BUILD_COMMAND;ARC_TAR;CMAKE_SYSTEM_NAME STREQUAL Linux;NOT ARC_POSIX_ONLY" OFF)
if(ARC_TAR)
  pkg_check_modules(ARC_LIBARCHIVE REQUIRED libarchive>=3.6)
  # The shared libarchive loads libxml2, ICU and more, which would slow every start of arc. The
  # static one gives just its tar reader.
  find_library(ARC_LIBARCHIVE_FILE NAMES libarchive.a archive NAMES_PER_DIR
    HINTS ${ARC_LIBARCHIVE_LIBRARY_DIRS} REQUIRED)
  list(APPEND ARC_DEPENDENCIES $<BUILD_INTERFACE:${ARC_LIBARCHIVE_FILE}>)
  list(APPEND ARC_MODULES libarchive) # For those who link an installed static libarc.
endif()
if(ARC_MOUNT)
  pkg_check_modules(ARC_FUSE REQUIRED IMPORTED_TARGET fuse3>=3.8)
endif()
