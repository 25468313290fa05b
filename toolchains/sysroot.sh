#!/bin/bash
# Usage: toolchains/sysroot.sh s390x|aarch64|mips
# Prints a folder that holds arc's libraries for the target, and first makes it if need be.

# shellcheck source=tools/common.sh
. "$(dirname "$0")/../tools/common.sh"

target=${1:?name a target}
sysroot=$ARC_CACHE/sysroot/$target
cross=$target-linux-gnu

unpack_debian_libraries() {
  local package
  private_apt deb "$1" download lib{ssl,sodium,zstd,lz4,isal,utf8proc}-dev libisal2 libssl3
  for package in *.deb; do dpkg-deb -x "$package" "$sysroot"; done
  # The linker then takes the static archives of the rest. Debian has none of ISA-L, and that of
  # OpenSSL has a gf_mul that would stand in for ISA-L's.
  find "$sysroot" -name '*.so' -xtype l -delete
}

# describe NAME VERSION: the pkg-config file of a library in the sysroot's usual places.
describe() {
  printf 'Name: %s\nDescription: %s\nVersion: %s\nCflags: -I/usr/include\nLibs: -L%s -l%s\n' \
    "$1" "$1" "$2" "/usr/lib/$cross" "$1" >"$lib/pkgconfig/lib$1.pc"
}

# compile NAME FOLDER FILE...: builds one library from plain C files.
compile() {
  local name=$1 folder=$2
  shift 2
  mkdir "objects-$name"
  (cd "objects-$name" && quietly "$cross-gcc" -O2 -c -I"$folder/include" "$@")
  "$cross-ar" rcs "$lib/lib$name.a" "objects-$name"/*.o
  describe "$name" "${folder##*-}"
}

build_openssl() (
  cd openssl-*/
  quietly ./Configure linux-mips32 "--cross-compile-prefix=$cross-" -O1 --openssldir=/usr/lib/ssl \
    no-{shared,module,dso,engine,legacy,tests,ui-console,sock,deprecated,err,ec,dh,dsa,des,cms,cmp} \
    no-{ct,ts,ocsp,srp,comp,aria,bf,camellia,cast,idea,md4,mdc2,rc2,rc4,rmd160,seed,sm2,sm3,sm4} \
    no-{whirlpool,ocb,siv,cmac,siphash,rfc3779}
  quietly make build_generated
  quietly make -j"$ARC_JOBS" libcrypto.a
  cp libcrypto.a "$lib"
  cp -r include/openssl "$include"
  describe crypto "${PWD##*-}"
)

build_sodium() (
  cd libsodium-*/
  quietly autoreconf --install
  quietly ./configure "--host=$cross" --prefix=/usr "--libdir=/usr/lib/$cross" --disable-shared \
    --disable-dependency-tracking --disable-maintainer-mode
  quietly make -j"$ARC_JOBS" install "DESTDIR=$sysroot"
)

# Debian builds nothing for big-endian MIPS but the compiler.
build_debian_sources() {
  local lib=$sysroot/usr/lib/$cross include=$sysroot/usr/include folder
  need_packages make perl autoconf automake libtool
  unpack_sources openssl libsodium libzstd lz4 libisal utf8proc
  mkdir -p "$lib/pkgconfig" "$include/isa-l"

  folder=$(realpath libisal-*/)
  compile isal "$folder" "$folder"/{crc,erasure_code}/*_base{,_aliases}.c
  cp "$folder"/include/*.h "$include/isa-l"
  folder=$(realpath libzstd-*/)
  compile zstd "$folder" "$folder"/lib/{common,compress,decompress}/*.c
  cp "$folder"/lib/zstd*.h "$include"
  folder=$(realpath lz4-*/)
  compile lz4 "$folder" "$folder"/lib/*.c
  cp "$folder"/lib/lz4*.h "$include"
  folder=$(realpath utf8proc-*/)
  compile utf8proc "$folder" "$folder/utf8proc.c"
  cp "$folder/utf8proc.h" "$include"
  build_sodium
  build_openssl
}

need_packages "g++-$cross"
if [[ ! -e $sysroot/.complete ]]; then
  say "Preparing the libraries for $target in $sysroot"
  enter_scratch_folder
  rm -rf "$sysroot"
  mkdir -p "$sysroot"
  case $target in
    s390x) unpack_debian_libraries s390x ;;
    aarch64) unpack_debian_libraries arm64 ;;
    mips) build_debian_sources ;;
    *) die "unknown target: $target" ;;
  esac
  touch "$sysroot/.complete"
fi
echo "$sysroot"
