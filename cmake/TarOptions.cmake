# What only the command uses. Each option starts on if its library is installed.
pkg_check_modules(ARC_LIBARCHIVE QUIET libarchive>=3.6)
pkg_check_modules(ARC_FUSE QUIET fuse3>=3.8)
include(CMakeDependentOption)
cmake_dependent_option(ARC_TAR "Build list, extract and --index, with libarchive"
  "${ARC_LIBARCHIVE_FOUND}" ARC_BUILD_COMMAND OFF)
cmake_dependent_option(ARC_MOUNT "Build mount, with libfuse3"
  "${ARC_FUSE_FOUND}" "ARC_TAR;CMAKE_SYSTEM_NAME STREQUAL Linux;NOT ARC_POSIX_ONLY" OFF)
if(ARC_TAR)
  pkg_check_modules(ARC_LIBARCHIVE REQUIRED libarchive>=3.6)
endif()
if(ARC_MOUNT)
  pkg_check_modules(ARC_FUSE REQUIRED IMPORTED_TARGET fuse3>=3.8)
endif()
