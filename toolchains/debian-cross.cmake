# Debian's cross compiler for CMAKE_SYSTEM_PROCESSOR, and qemu-user to run what it builds.
# Set ARC_SYSROOT to the folder that toolchains/sysroot.sh prints.
set(CMAKE_SYSTEM_NAME Linux)
set(triplet ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR /usr/bin/qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${triplet})

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARC_SYSROOT)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${ARC_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${ARC_SYSROOT}/usr/lib/${triplet}/pkgconfig)
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_CFLAGS} 1)
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_LIBS} 1)
# OpenSSL keeps a header here.
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${ARC_SYSROOT}/usr/include/${triplet})
# The sysroot's static archives cannot go into a shared library.
set(ARC_C_LIBRARY_TYPE STATIC)
# Notes about changes of ABI in compilers long gone.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
