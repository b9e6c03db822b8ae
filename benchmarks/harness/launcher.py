"""Run one program and write down what it used: RESULT SECONDS BYTES PROGRAM [ARGUMENT ...].

Linux counts the memory of the process that forked towards a program's peak, so measured programs
start from this small process. SECONDS caps the time, and BYTES, unless 0, the data memory.
"""

import os
import resource
import signal
import sys
import time


def main() -> None:
    result, seconds, memory, *command = sys.argv[1:]
    start = time.monotonic()
    pid = os.fork()
    if not pid:
        if cap := int(memory):
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        os.execv(command[0], command)
    for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os.kill(pid, signal.SIGKILL))
    signal.alarm(int(seconds))
    _, status, usage = os.wait4(pid, 0)
    signal.alarm(0)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - start
    with open(result, "w") as file:  # noqa: PTH123 - importing pathlib would add memory
        print(os.waitstatus_to_exitcode(status), cpu, wall, usage.ru_maxrss, file=file)


if __name__ == "__main__":
    main()
