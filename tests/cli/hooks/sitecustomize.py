"""Python loads this into every process of a command under test. It answers to the files in the folder WATCH.

- Each use of the network is noted in `network`, and stopped before it happens unless it is to 127.0.0.1.
- While `hold` exists, whoever is about to finish a case named `slow` waits, and leaves its process number in `held`.
- While `read-only` exists, no file can be made under the folder that it names. Permissions would not stop root.
"""

import errno
import os
import sys
import time
from pathlib import Path

WATCH = Path(os.environ["WATCH"])


def on_network(host):
    with (WATCH / "network").open("a") as notes:
        notes.write(f"{host}\n")
    if host != "127.0.0.1":
        raise OSError(errno.ENETUNREACH, "tests stay on 127.0.0.1")


def on_creating(path):
    if (WATCH / "read-only").exists() and path.absolute().is_relative_to((WATCH / "read-only").read_text()):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
    if path.match("slow/summary.json") and (WATCH / "hold").exists():
        (WATCH / "held").write_text(f"{os.getpid()}\n")
        while (WATCH / "hold").exists():
            time.sleep(0.02)


def audit(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind") and isinstance(arguments[1], tuple):
        on_network(arguments[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        on_network(arguments[0])
    elif event == "open" and isinstance(arguments[0], str | Path) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        on_creating(Path(arguments[0]))


sys.addaudithook(audit)
