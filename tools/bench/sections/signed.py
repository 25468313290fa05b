from collections.abc import Iterator

from ..figures import Row, Section, faster
from ..jobs import Job, Plan, equals


def add_jobs(plan: Plan) -> None:
    plan.files |= {
        "signer": "ssh-keygen -q -t ed25519 -N '' -f signer",
        "signers.txt": "ssh-keygen -y -f signer > signers.txt",
        "random.signed": f"{plan.arc('encrypt')} --sign signer random.bin -o random.signed",
    }
    decrypt, check = f"{plan.arc('decrypt')} random.signed", equals("random.bin")
    plan.jobs |= {
        "signed read": Job(f"{decrypt} --signers signers.txt", check=check, repeats=2),
        "unchecked read": Job(decrypt, check=check, repeats=2),
    }


def rows() -> Iterator[Row]:
    label = "decrypt with `--signers`, against the same archive unchecked"
    yield faster(label, "signed read", "unchecked read", 0.9)


SECTION = Section("A signed archive", rows, add_jobs)
