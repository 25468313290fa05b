"""Usage: failing_disk.py IMAGE FOLDER OFFSET...

Serves IMAGE as FOLDER/disk. The sector at each OFFSET fails every read, and every write but one
that covers it, which cures it.
"""

import errno
import os
import sys

import fusepy

SECTOR = 4096


class FailingDisk(fusepy.Operations):
    def __init__(self, image, offsets):
        self.image = os.open(image, os.O_RDWR)
        self.bad = {offset - offset % SECTOR for offset in offsets}

    def getattr(self, path, fh=None):
        mode = 0o040700 if path == "/" else 0o100600
        return {"st_mode": mode, "st_nlink": 1, "st_size": os.fstat(self.image).st_size}

    def require_sound(self, start, end):
        if any(start - SECTOR < sector < end for sector in self.bad):
            raise fusepy.FuseOSError(errno.EIO)

    def read(self, path, size, offset, fh):
        self.require_sound(offset, offset + size)
        return os.pread(self.image, size, offset)

    def write(self, path, data, offset, fh):
        end = offset + len(data)
        self.bad = {sector for sector in self.bad if not offset <= sector <= end - SECTOR}
        self.require_sound(offset, end)
        return os.pwrite(self.image, data, offset)


if __name__ == "__main__":
    disk = FailingDisk(sys.argv[1], map(int, sys.argv[3:]))
    fusepy.FUSE(disk, sys.argv[2], direct_io=True, nothreads=True)
