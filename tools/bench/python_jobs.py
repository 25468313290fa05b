"""Usage: python_jobs.py THREADS JOB FILE

What the section "python" runs. Each job imports only its own package, since start-up is timed too.
"""

import shutil
import sys

PIECE = 1 << 20


def encrypt(name: str, threads: int) -> None:
    import arcstream

    key = arcstream.Key.from_file("arc.key")
    with open(name, "rb") as source, arcstream.open("-", "wb", keys=key, threads=threads) as out:
        shutil.copyfileobj(source, out, PIECE)


def decrypt(name: str, threads: int) -> None:
    import arcstream

    key = arcstream.Key.from_file("arc.key")
    with arcstream.open(name, keys=key, threads=threads) as archive:
        shutil.copyfileobj(archive, sys.stdout.buffer, PIECE)


def pyrage_encrypt(name: str, threads: int) -> None:
    import pyrage

    with open("age.pub") as text, open(name, "rb") as source:
        recipient = pyrage.x25519.Recipient.from_str(text.read().strip())
        pyrage.encrypt_io(source, sys.stdout.buffer, [recipient])


def pyrage_decrypt(name: str, threads: int) -> None:
    import pyrage

    with open("age.key") as text, open(name, "rb") as source:
        identity = pyrage.x25519.Identity.from_str(text.read().split()[-1])
        pyrage.decrypt_io(source, sys.stdout.buffer, [identity])


def small_reads(name: str, threads: int) -> None:
    import random
    import statistics
    import time

    import arcstream

    seconds = []
    with arcstream.open(name, keys=arcstream.Key.from_file("arc.key"), threads=threads) as archive:
        for offset in random.Random(1).sample(range(archive.size - 4096), 300):
            start = time.perf_counter()
            archive.seek(offset)
            archive.read(4096)
            seconds.append(time.perf_counter() - start)
    print(f'{{"seconds": {statistics.median(seconds):.9f}}}')


JOBS = {
    job.__name__: job for job in (encrypt, decrypt, pyrage_encrypt, pyrage_decrypt, small_reads)
}

if __name__ == "__main__":
    JOBS[sys.argv[2]](sys.argv[3], int(sys.argv[1]))
