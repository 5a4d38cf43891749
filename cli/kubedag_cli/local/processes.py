"""A process in place of each pod."""

import contextlib
import os
import selectors
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class _Process:
    name: str
    title: str
    pid: int
    unfinished_line: bytes = b""


class Processes:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._selector = selectors.DefaultSelector()
        self.running: dict[str, _Process] = {}

    def start(self, name: str, title: str, work: Callable[[], object]) -> None:
        """Forking spares each task Python's start and our imports."""
        output, output_end = os.pipe()
        sys.stdout.flush()
        if not (pid := os.fork()):
            try:
                os.setsid()  # Ctrl-C is for the run, which then stops its tasks in order
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                for descriptor in (output, *self._selector.get_map()):
                    os.close(descriptor)  # type: ignore[arg-type]
                os.dup2(output_end, 1)
                os.dup2(output_end, 2)
                os.close(output_end)
                work()
            except BaseException:
                sys.excepthook(*sys.exc_info())
            finally:
                os._exit(0)
        self.running[name] = _Process(name, title, pid)
        os.close(output_end)
        self._selector.register(output, selectors.EVENT_READ, self.running[name])

    def stop(self, name: str) -> None:
        with contextlib.suppress(KeyError):
            os.kill(self.running[name].pid, signal.SIGTERM)

    def wait(self, seconds: float) -> list[str]:
        """Pass on output, and return the names of the processes that ended."""
        ended = []
        for key, _ in self._selector.select(seconds):
            process: _Process = key.data
            data = os.read(key.fd, 1 << 16)
            *lines, process.unfinished_line = (process.unfinished_line + data).split(b"\n")
            if process.unfinished_line and (not data or len(process.unfinished_line) > 1 << 16):
                lines, process.unfinished_line = [*lines, process.unfinished_line], b""
            if lines:
                self._say("\n".join(f"[{process.title}] {line.decode(errors='replace')}" for line in lines))
            if not data:
                self._selector.unregister(key.fd)
                os.close(key.fd)
                os.waitpid(process.pid, 0)
                ended.append(self.running.pop(process.name).name)
        return ended
