from collections.abc import Iterator

from ..figures import Row, Section, faster
from ..jobs import OPENSSL_ENC, SLOW_ROUNDS, Job, Plan
from ..results import MIB
from ..workspace import SCRATCH


def add_jobs(plan: Plan) -> None:
    size, fill = plan.size, f"arc fill --threads {plan.threads}"
    plan.jobs |= {
        # zstd makes random data a little longer, and anything else shorter.
        "fill": Job(f"{fill} --size {size} -", size, f"(($({{}} | zstd -1 | wc -c) > {size}))"),
        "openssl zeros": Job(
            f"{OPENSSL_ENC} -aes-256-ctr -in zeros.bin", size, most_rounds=SLOW_ROUNDS
        ),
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
            f"pushfill --workers {plan.threads} --size {size} {SCRATCH}",
            size,
            most_rounds=SLOW_ROUNDS,
            fills_scratch=True,
        ),
    }


def rows() -> Iterator[Row]:
    label = "`arc fill -`, against"
    yield faster(f"{label} `openssl enc -aes-256-ctr` of zeros", "fill", "openssl zeros", 5)
    yield faster(f"{label} /dev/urandom", "fill", "urandom", 25)
    label = "`arc fill --quick`, against"
    yield faster(f"{label} `dd conv=fsync` of zeros", "fill quick", "dd zeros", 0.95)


SECTION = Section(
    "Filling", rows, add_jobs, "`--quick` fills a tmpfs. Its time includes giving the space back."
)
