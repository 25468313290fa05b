find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ARC_LIBRARIES REQUIRED IMPORTED_TARGET
  libcrypto>=3.0 libsodium libzstd liblz4 libisal libutf8proc)
set(ARC_DEPENDENCIES PkgConfig::ARC_LIBRARIES Threads::Threads)

if(ARC_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    list(APPEND ARC_DEPENDENCIES OpenMP::OpenMP_CXX)
  else()
    message(WARNING "OpenMP was not found: arc will use one thread")
  endif()
endif()
