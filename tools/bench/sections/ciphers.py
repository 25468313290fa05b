from collections.abc import Iterator

from ..figures import Row, Section, faster
from ..jobs import (
    AGE,
    BARE,
    DIRECTIONS,
    GPG,
    OPENSSL_ENC,
    SLOW_ROUNDS,
    Job,
    Plan,
    bare_input_of,
    equals,
    input_of,
)

# Bit 29 of CPUID leaf 7's EBX, as OPENSSL_ia32cap(3) describes.
WITHOUT_SHA_NI = "ARC_DISABLE_KERNELS=sha-ni OPENSSL_ia32cap=:~0x20000000"


def add_jobs(plan: Plan) -> None:
    plan.files["random.gmac"] = f"{plan.arc('encrypt')} {BARE} --mac gmac random.bin -o random.gmac"
    for verb in DIRECTIONS:
        check = plan.gives_back(verb, "random.bin")
        gmac = f"{BARE} --mac gmac random.bin" if verb == "encrypt" else "random.gmac"
        plan.jobs |= {
            verb: Job(f"{plan.arc(verb)} {bare_input_of(verb)}", check=check, repeats=2),
            f"default {verb}": Job(f"{plan.arc(verb)} {input_of(verb)}", check=check, repeats=2),
            f"gpg {verb}": Job(
                f"{GPG[verb]} {input_of(verb, 'gpg')}",
                check=equals("random.bin") if verb == "decrypt" else "",
                repeats=2,
            ),
            f"gmac {verb}": Job(f"{plan.arc(verb)} {gmac}", check=check, repeats=2),
            f"gmac {verb} 1 thread": Job(f"{plan.arc(verb, 1)} {gmac}", check=check, repeats=2),
            f"{verb} 1 thread": Job(f"{plan.arc(verb, 1)} {bare_input_of(verb)}", check=check),
            f"age {verb}": Job(f"{AGE[verb]} {input_of(verb, 'age', 'quarter')}", "quarter.bin"),
        }
    for cipher in ("chacha20", "aes-256-ofb"):
        plan.add_encryption(cipher, f"{BARE} --cipher {cipher}")
    plan.add_encryption("default gmac encrypt", "--mac gmac")
    for name, setting, usual in [
        ("no kernels", "ARC_DISABLE_KERNELS=all", "encrypt"),
        ("gmac, no kernels", "ARC_DISABLE_KERNELS=all", "gmac encrypt"),
        ("no sha-ni", WITHOUT_SHA_NI, "encrypt"),
    ]:
        job = plan.jobs[usual]
        plan.jobs[name] = Job(f"{setting} {job.command}", check=job.check, most_rounds=SLOW_ROUNDS)
    plan.jobs |= {
        "openssl ctr": Job(f"{OPENSSL_ENC} -aes-256-ctr -in random.bin"),
        "openssl ofb": Job(
            f"{OPENSSL_ENC} -aes-256-ofb -in quarter.bin", "quarter.bin", most_rounds=SLOW_ROUNDS
        ),
    }


def rows() -> Iterator[Row]:
    yield faster("encrypt, against age", "encrypt", "age encrypt")
    yield faster("encrypt, against `openssl enc -aes-256-ctr`", "encrypt", "openssl ctr")
    yield faster("decrypt, against age", "decrypt", "age decrypt")
    for verb in DIRECTIONS:
        yield faster(f"{verb} on one thread, against age", f"{verb} 1 thread", f"age {verb}")
        yield faster(f"{verb}, against one thread", verb, f"{verb} 1 thread", 1.8)
        yield faster(f"`--mac gmac`: {verb}, against HMAC", f"gmac {verb}", verb)
    label = "`--mac gmac`: encrypt with the default parity, against none"
    yield faster(label, "default gmac encrypt", "gmac encrypt")
    yield faster("ChaCha20, against age", "chacha20", "age encrypt")
    yield faster("AES-OFB, against `openssl enc -aes-256-ofb`", "aes-256-ofb", "openssl ofb")
    yield faster("`ARC_DISABLE_KERNELS=all`, against age", "no kernels", "age encrypt")
    yield faster("the same with `--mac gmac`, against age", "gmac, no kernels", "age encrypt")
    label = "`ARC_DISABLE_KERNELS=sha-ni`, masked in OpenSSL too, against age"
    yield faster(label, "no sha-ni", "age encrypt")


SECTION = Section(
    "From a file to /dev/null", rows, add_jobs, "arc has `--parity 0`, unless a row says otherwise."
)
