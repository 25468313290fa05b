"""Every command that is run, and every file that they read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from . import corpora
from .results import KIB, MIB
from .workspace import DISK, SCRATCH

CORPORA = {"usr.tar": "tar", "logs.json": "JSON logs"}
DIRECTIONS = ("encrypt", "decrypt")
# Bit 29 of CPUID leaf 7's EBX, as OPENSSL_ia32cap(3) describes.
WITHOUT_SHA_NI = "ARC_DISABLE_KERNELS=sha-ni OPENSSL_ia32cap=:~0x20000000"
SLOW_ROUNDS = 3
ON_DISK = f"{DISK}/output"
CLEAR_DISK = f"sh -c 'rm {ON_DISK} && sync -f {DISK}/.'"
AGE_ENCRYPT, AGE_DECRYPT = "age -R age.pub", "age -d -i age.key"
OPENSSL_KEY = f"-K {'5a' * 32} -iv {'00' * 16}"


@dataclass(frozen=True)
class Job:
    """A timed pipeline. Its output goes to /dev/null."""

    command: str
    covers: str | int = "random.bin"
    """The bytes that a speed counts, or a file of that size."""
    check: str = ""
    """A shell line that is run once, with the command in place of {}."""
    cleanup: str = ""
    most_rounds: int | None = None
    repeats: int = 1
    """The runs in each round, for a job that takes milliseconds."""
    fills_scratch: bool = False

    @property
    def writes_a_file(self) -> bool:
        return bool(self.cleanup) or self.fills_scratch

    @property
    def watches_memory(self) -> bool:
        return self.repeats == 1 and "arc" in self.command.split()


@dataclass
class Plan:
    """A file is made when a line that names it is about to run. A probe prints a JSON object."""

    size: int
    threads: int
    files: dict[str, str | Callable[[], None]] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    probes: dict[str, str] = field(default_factory=dict)

    def arc(self, verb: str, threads: int | None = None) -> str:
        return f"arc {verb} --key-file arc.key --threads {threads or self.threads}"

    def opens_as(self, plaintext: str) -> str:
        return f"{{}} | {self.arc('decrypt')} | cmp - {plaintext}"

    def add_encryption(self, name: str, options: str, plaintext: str = "random.bin") -> None:
        command = f"{self.arc('encrypt')} {options} {plaintext}"
        self.jobs[name] = Job(command, plaintext, self.opens_as(plaintext))

    def add_size(self, name: str, command: str, plaintext: str) -> None:
        self.probes[name] = (
            f"stored=$({command} | wc -c); "
            f"""printf '{{"stored": %d, "plain": %d}}' $stored $(stat -c %s {plaintext})"""
        )


def equals(plaintext: str) -> str:
    return f"{{}} | cmp - {plaintext}"


def add_common_files(plan: Plan) -> None:
    plan.files |= {
        "arc.key": "arc keygen -o arc.key",
        "age.key": "age-keygen -o age.key",
        "age.pub": "age-keygen -y age.key > age.pub",
        "passphrase.txt": "openssl rand -hex 16 > passphrase.txt",
        "gpg.home": "mkdir -m 700 gpg.home",
        "zeros.bin": f"truncate -s {plan.size} zeros.bin",
        "random.bin": f"openssl enc -aes-256-ctr {OPENSSL_KEY} -in zeros.bin -out random.bin",
        "quarter.bin": f"head -c {plan.size // 4} random.bin > quarter.bin",
        "random.arc": f"{plan.arc('encrypt')} random.bin -o random.arc",
        "random.age": f"{AGE_ENCRYPT} -o random.age random.bin",
        "usr.tar": partial(corpora.write_tar, "usr.tar", plan.size // 16),
        "logs.json": partial(corpora.write_logs, "logs.json", plan.size // 16),
    }


def add_ciphers(plan: Plan) -> None:
    for verb, age, suffix, check in [
        ("encrypt", AGE_ENCRYPT, "bin", plan.opens_as("random.bin")),
        ("decrypt", AGE_DECRYPT, "arc", equals("random.bin")),
    ]:
        source = f"random.{suffix}"
        age_source = source.replace(".arc", ".age")
        plan.jobs |= {
            verb: Job(f"{plan.arc(verb)} {source}", check=check),
            f"age {verb}": Job(f"{age} {age_source}"),
            f"{verb} 1 thread": Job(f"{plan.arc(verb, 1)} {source}", check=check),
            f"{verb} pipes": Job(f"cat {source} | {plan.arc(verb)} | cat", check=check),
            f"age {verb} pipes": Job(f"cat {age_source} | {age} | cat", most_rounds=SLOW_ROUNDS),
            f"{verb} to file": Job(
                f"{plan.arc(verb)} {source} -o output",
                check=check.replace("{}", "{}; cat output"),
                cleanup="rm output",
            ),
        }
        plan.jobs[f"{verb} to disk"] = Job(
            f"{plan.arc(verb)} {source} -o {ON_DISK}",
            check=check.replace("{}", f"{{}}; cat {ON_DISK}"),
            cleanup=CLEAR_DISK,
        )
    for name, flags in [("dd to disk", "bs=1M"), ("dd direct", "bs=4M oflag=direct")]:
        command = f"dd if=random.bin of={ON_DISK} {flags} conv=fsync"
        plan.jobs[name] = Job(command, cleanup=CLEAR_DISK)
    for cipher in ("chacha20", "aes-256-ofb"):
        plan.add_encryption(cipher, f"--cipher {cipher}")
    for name, setting in [("no kernels", "ARC_DISABLE_KERNELS=all"), ("no sha-ni", WITHOUT_SHA_NI)]:
        job = plan.jobs["encrypt"]
        plan.jobs[name] = Job(f"{setting} {job.command}", check=job.check, most_rounds=SLOW_ROUNDS)
    plan.jobs |= {
        "dd": Job("dd if=random.bin of=output bs=1M conv=fsync", cleanup="rm output"),
        "openssl ctr": Job(f"openssl enc -aes-256-ctr {OPENSSL_KEY} -in random.bin"),
        "openssl ofb": Job(
            f"openssl enc -aes-256-ofb {OPENSSL_KEY} -in quarter.bin",
            "quarter.bin",
            most_rounds=SLOW_ROUNDS,
        ),
        "gpg": Job(
            "gpg --homedir gpg.home --batch --no-autostart --no-symkey-cache "
            "--pinentry-mode loopback --passphrase-file passphrase.txt --symmetric "
            "--cipher-algo AES256 --compress-algo none --s2k-count 65536 -o - quarter.bin",
            "quarter.bin",
            most_rounds=SLOW_ROUNDS,
        ),
    }


def add_compression(plan: Plan) -> None:
    for codec, peer in [("zstd", f"zstd -3 -T{plan.threads}"), ("lz4", "lz4")]:
        encrypt = f"{plan.arc('encrypt')} --compress {codec}"
        plan.add_size(f"size {codec} random", f"{encrypt} random.bin", "random.bin")
        for corpus in CORPORA:
            name, stem = f"{codec} {corpus}", f"{corpus}.{codec}"
            theirs = f"{peer} -c {corpus} | {AGE_ENCRYPT}"
            plan.files[f"{stem}.arc"] = f"{encrypt} {corpus} -o {stem}.arc"
            plan.files[f"{stem}.age"] = f"{theirs} > {stem}.age"
            plan.add_size(f"size {name}", f"cat {stem}.arc", corpus)
            plan.add_size(f"peer size {name}", f"{peer} -c {corpus}", corpus)
            plan.add_encryption(f"encrypt {name}", f"--compress {codec}", corpus)
            plan.jobs |= {
                f"age encrypt {name}": Job(theirs, corpus),
                f"decrypt {name}": Job(f"{plan.arc('decrypt')} {stem}.arc", corpus, equals(corpus)),
                f"age decrypt {name}": Job(f"{AGE_DECRYPT} {stem}.age | {codec} -d -c", corpus),
            }


def add_small_reads(plan: Plan) -> None:
    encrypt, length = plan.arc("encrypt"), 4 * KIB
    for kind, options, unit, plaintext in [
        ("plain", "", plan.size // 40, "random.bin"),
        ("zstd", "--compress zstd", plan.size // 16, "logs.json"),
    ]:
        # An archive is copies of one piece, and the read is from the same place in the middle one.
        within = unit // 3
        wanted = f"<(tail -c +{within + 1} {plaintext} | head -c {length})"
        for copies in (1, 10):
            archive = f"{kind}-{copies}.arc"
            plan.files[archive] = (
                f"for _ in $(seq {copies}); do head -c {unit} {plaintext}; done | "
                f"{encrypt} {options} -o {archive}"
            )
            offset = copies // 2 * unit + within
            plan.jobs[f"read {kind} {copies}"] = Job(
                f"{plan.arc('decrypt')} {archive} --offset {offset} --length {length}",
                covers=copies * unit,
                check=equals(wanted),
                repeats=10,
            )


def add_parity(plan: Plan) -> None:
    encrypt, decrypt = f"{plan.arc('encrypt')} --parity 5 random.bin", plan.arc("decrypt")
    plan.add_encryption("parity", "--parity 5")
    plan.add_size("size parity", "cat damaged.arc", "random.bin")
    plan.files["slice.bin"] = f"head -c {plan.size // 32} random.bin > slice.bin"
    plan.files["damaged.arc"] = (
        f"{encrypt} -o damaged.arc; for at in 0 {plan.size * 3 // 4 // MIB}; do "
        "dd if=/dev/zero of=damaged.arc bs=1M seek=$at count=1 conv=notrunc; done"
    )
    whole = equals("random.bin")
    plan.jobs |= {
        "par2": Job(
            f"par2 create -q -r5 -n1 -t{plan.threads} output.par2 slice.bin",
            "slice.bin",
            cleanup="find . -maxdepth 1 -name 'output*.par2' -delete",
            most_rounds=SLOW_ROUNDS,
        ),
        "verify": Job(f"arc verify --threads {plan.threads} random.arc"),
        "cat": Job("cat random.arc"),
        "parity pipe": Job(f"{encrypt} | {decrypt}", check=whole, most_rounds=1),
        "heal pipe": Job(f"cat damaged.arc | {decrypt}", check=whole, most_rounds=1),
        "repair": Job(
            f"arc repair --threads {plan.threads} damaged.arc -o output",
            check=plan.opens_as("random.bin").replace("{}", "{}; cat output"),
            cleanup="rm output",
            most_rounds=1,
        ),
    }


def add_fill(plan: Plan) -> None:
    size, fill = plan.size, f"arc fill --threads {plan.threads}"
    plan.jobs |= {
        # zstd makes random data a little longer, and anything else shorter.
        "fill": Job(f"{fill} --size {size} -", size, f"(($({{}} | zstd -1 | wc -c) > {size}))"),
        "openssl zeros": Job(f"openssl enc -aes-256-ctr {OPENSSL_KEY} -in zeros.bin", size),
        "urandom": Job(
            f"dd if=/dev/urandom bs=1M count={size // 16} iflag=fullblock,count_bytes",
            size // 16,
            most_rounds=SLOW_ROUNDS,
        ),
        "fill quick": Job(
            f"{fill} --quick --json {SCRATCH}",
            size,
            f"{{}} | grep -E '\"bytes_written\": ?{size}\\b'",
            fills_scratch=True,
        ),
        "dd zeros": Job(
            f"dd if=/dev/zero of={SCRATCH}/zeros bs=1M count={size // MIB} conv=fsync",
            size,
            cleanup=f"rm {SCRATCH}/zeros",
            fills_scratch=True,
        ),
        "pushfill": Job(
            f"pushfill --workers {plan.threads} --size {size // 4} {SCRATCH}",
            size // 4,
            most_rounds=SLOW_ROUNDS,
            fills_scratch=True,
        ),
    }


def add_start_up(plan: Plan) -> None:
    stretched = "--passphrase-file passphrase.txt"
    plan.files |= {
        "tiny.bin": "openssl rand 1024 > tiny.bin",
        "tiny.arc": f"{plan.arc('encrypt')} tiny.bin -o tiny.arc",
        "tiny.age": f"{AGE_ENCRYPT} -o tiny.age tiny.bin",
    }
    tiny = partial(Job, covers=KIB, repeats=20)
    plan.jobs |= {
        "encrypt tiny": tiny(f"{plan.arc('encrypt')} tiny.bin", check=plan.opens_as("tiny.bin")),
        "age encrypt tiny": tiny(f"{AGE_ENCRYPT} tiny.bin"),
        "decrypt tiny": tiny(f"{plan.arc('decrypt')} tiny.arc", check=equals("tiny.bin")),
        "age decrypt tiny": tiny(f"{AGE_DECRYPT} tiny.age"),
        "kdf": Job(
            f"arc encrypt {stretched} tiny.bin",
            KIB,
            f"{{}} | arc decrypt {stretched} | cmp - tiny.bin",
            most_rounds=SLOW_ROUNDS,
        ),
    }


def add_scale(plan: Plan) -> None:
    plan.files["zeros-10.bin"] = f"truncate -s {10 * plan.size} zeros-10.bin"
    for times, zeros, rounds in [(1, "zeros.bin", SLOW_ROUNDS), (10, "zeros-10.bin", 1)]:
        encrypt = f"{plan.arc('encrypt')} {zeros}"
        check = equals(zeros) if times == 1 else ""
        plan.jobs |= {
            f"encrypt x{times}": Job(encrypt, zeros, most_rounds=rounds),
            f"decrypt x{times}": Job(
                f"{encrypt} | {plan.arc('decrypt')}", zeros, check, most_rounds=rounds
            ),
        }


def add_library_probes(plan: Plan) -> None:
    plan.probes["loops"] = "arc_probe loops random.bin"
    plan.probes["loops without sha-ni"] = f"{WITHOUT_SHA_NI} arc_probe loops random.bin"
    for verb, source in zip(DIRECTIONS, ("random.bin", "random.arc")):
        probe = f"arc_probe {verb} arc.key"
        plan.probes |= {
            f"{verb}, file to /dev/null": f"{probe} {source} /dev/null",
            f"{verb}, file to tmpfs": f"{probe} {source} output; rm output",
            f"{verb}, file to disk": f"{probe} {source} {ON_DISK}; {CLEAR_DISK}",
            f"{verb}, pipe to /dev/null": f"cat {source} | {probe} - /dev/null",
        }


def make_plan(size: int, threads: int) -> Plan:
    plan = Plan(size, threads)
    for add in (
        add_common_files,
        add_ciphers,
        add_parity,
        add_compression,
        add_small_reads,
        add_fill,
        add_start_up,
        add_scale,
        add_library_probes,
    ):
        add(plan)
    return plan
