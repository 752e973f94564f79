"""A prefix that notes the lines which pass each way, in order: `tap.py LOG COMMAND...`."""

import os
import subprocess
import sys
import threading

log = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
command = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def pass_on(mark, source, destination):
    with source, destination:
        for line in source:
            os.write(log, mark + line)
            destination.write(line)
            destination.flush()


threading.Thread(target=pass_on, args=(b"> ", os.fdopen(0, "rb"), command.stdin), daemon=True).start()
pass_on(b"< ", command.stdout, os.fdopen(1, "wb"))
os._exit(command.wait())
