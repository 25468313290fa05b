"""A plan of the commands to run, and the files that several sections read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from . import corpora

DIRECTIONS = ("encrypt", "decrypt")
SLOW_ROUNDS = 3
# For the rows against peers, which write no parity.
BARE = "--parity 0"
AGE = {"encrypt": "age -R age.pub", "decrypt": "age -d -i age.key"}
GPG_BATCH = (
    "gpg --homedir gpg.home --batch --no-autostart --no-symkey-cache --pinentry-mode loopback "
    "--passphrase-file passphrase.txt"
)
GPG = {
    "encrypt": f"{GPG_BATCH} -c --force-ocb --cipher-algo AES256 -z0 --s2k-count 65536 -o -",
    "decrypt": f"{GPG_BATCH} -d",
}
OPENSSL_ENC = f"openssl enc -bufsize 262144 -K {'5a' * 32} -iv {'00' * 16}"


@dataclass(frozen=True)
class Job:
    """A timed line, in which only pipes, &&, <, >, quotes and leading NAME=VALUE are special.
    What it prints goes to /dev/null."""

    command: str
    covers: str | int = "random.bin"
    """The bytes that a speed counts, or a file of that size."""
    check: str = ""
    """A shell line that is run once, with the command in place of {}."""
    before: str = ""
    """A shell line that is run, untimed, before each run."""
    cleanup: str = ""
    most_rounds: int | None = None
    repeats: int = 1
    """The runs in each round."""
    fills_scratch: bool = False
    bypasses_cache: bool = False
    is_tiny: bool = False
    """It takes milliseconds, so that watching its memory would distort its time."""

    @property
    def writes_a_file(self) -> bool:
        return bool(self.cleanup) or self.fills_scratch

    @property
    def runs_arc(self) -> bool:
        return "arc" in self.command.split()

    @property
    def watches_memory(self) -> bool:
        return self.runs_arc and not self.is_tiny


@dataclass
class Plan:
    """A file is made when a line that names it is about to run. A probe prints a JSON object."""

    size: int
    threads: int
    files: dict[str, str | Callable[[], None]] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    probes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.files |= {
            "arc.key": "arc keygen -o arc.key",
            "age.key": "age-keygen -o age.key",
            "age.pub": "age-keygen -y age.key > age.pub",
            "passphrase.txt": "openssl rand -hex 16 > passphrase.txt",
            "gpg.home": "mkdir -m 700 gpg.home",
            "zeros.bin": f"truncate -s {self.size} zeros.bin",
            "random.bin": f"{OPENSSL_ENC} -aes-256-ctr -in zeros.bin -out random.bin",
            "quarter.bin": f"head -c {self.size // 4} random.bin > quarter.bin",
            "usr.tar": partial(corpora.write_tar, "usr.tar", self.size // 16),
            "logs.json": partial(corpora.write_logs, "logs.json", self.size // 16),
        }
        for stem in ("random", "quarter"):
            self.files |= {
                f"{stem}.arc": f"{self.arc('encrypt')} {stem}.bin -o {stem}.arc",
                f"{stem}.bare": f"{self.arc('encrypt')} {BARE} {stem}.bin -o {stem}.bare",
                f"{stem}.age": f"{AGE['encrypt']} {stem}.bin > {stem}.age",
                f"{stem}.gpg": f"{GPG['encrypt']} {stem}.bin > {stem}.gpg",
            }

    def arc(self, verb: str, threads: int | None = None) -> str:
        return f"arc {verb} --key-file arc.key --threads {threads or self.threads}"

    def opens_as(self, plaintext: str) -> str:
        return f"{{}} | {self.arc('decrypt')} | cmp - {plaintext}"

    def gives_back(self, verb: str, plaintext: str, output: str = "") -> str:
        """The check for a job that encrypts or decrypts, to standard output or to `output`."""
        check = self.opens_as(plaintext) if verb == "encrypt" else equals(plaintext)
        return check.replace("{}", f"{{}}; cat {output}") if output else check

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


def bare_input_of(verb: str, stem: str = "random") -> str:
    return f"{BARE} {stem}.bin" if verb == "encrypt" else f"{stem}.bare"


def input_of(verb: str, tool: str = "arc", stem: str = "random") -> str:
    return f"{stem}.{'bin' if verb == 'encrypt' else tool}"
