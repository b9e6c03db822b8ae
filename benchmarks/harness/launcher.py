"""Run one program and write down what it used: RESULT SECONDS BYTES LOG PROGRAM [WORD ...].

Linux counts the memory of the process that forked towards a program's peak, so measured programs
start from this small process. SECONDS caps the time, and BYTES, unless 0, the data memory.
LOG, unless empty, is a server's: the CPU time is also noted when that first grows.
"""

import os
import resource
import signal
import sys
import time


def cpu_when_grown(pid: int, log: str, size: int) -> float:
    while os.stat(log).st_size == size:  # noqa: PTH116
        if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return 0
        time.sleep(0.001)
    return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives on Linux.


def main() -> None:
    result, seconds, memory, log, *command = sys.argv[1:]
    logged = os.stat(log).st_size if log else 0  # noqa: PTH116 - pathlib would add memory
    start = time.monotonic()
    pid = os.fork()
    if not pid:
        if cap := int(memory):
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        os.execv(command[0], command)
    for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os.kill(pid, signal.SIGKILL))
    signal.alarm(int(seconds))
    loading = cpu_when_grown(pid, log, logged) if log else 0
    _, status, usage = os.wait4(pid, 0)
    signal.alarm(0)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - start
    with open(result, "w") as file:  # noqa: PTH123
        print(os.waitstatus_to_exitcode(status), cpu, wall, usage.ru_maxrss, loading, file=file)


if __name__ == "__main__":
    main()
