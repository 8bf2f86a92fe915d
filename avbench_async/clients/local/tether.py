"""Run a command, and kill it when standard input closes: `python tether.py COMMAND...`.

Every system closes a process's pipes when it dies, however it dies. The watcher is a process of
its own because a thread in the command would wait for as long as native code holds the
interpreter's lock.
"""

import os
import subprocess
import sys
import threading


def main() -> None:
    command = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE)

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        command.kill()

    threading.Thread(target=watch, daemon=True).start()
    status = command.wait()
    sys.exit(status if status >= 0 else 128 - status)  # a signal, as a shell reports it


if __name__ == "__main__":
    main()
