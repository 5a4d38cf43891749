"""Runs user code in a child process and stays outside it.

From there it can mask and keep the output, and still report when the code crashes, hangs or runs out of memory.
"""

import atexit
import contextlib
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import msgspec

from kubedag_core.attempt import Outcome
from kubedag_core.clock import utcnow

from .masking import Masker

GRACE_SECONDS = 10  # for on_kill and callbacks, before SIGKILL


class Supervisor:
    def __init__(self, output: Callable[[bytes], None], timeout: float | None) -> None:
        self.xcoms: dict[str, str] = {}
        self.rendered: dict[str, str] = {}
        self._output, self._timeout = output, timeout
        self._masker = Masker()
        self._outcome: Outcome | None = None
        self._messages = bytearray()
        self._killed_for = ""
        # The task enforces its own timeout with a signal. This is for code that ignores it.
        self._kill_at = time.monotonic() + timeout + GRACE_SECONDS if timeout else None

    def run(self, work: Callable[[int], None]) -> Outcome:
        """Call `work` in a child, with the descriptor on which it sends its messages."""
        (self._log, log_end), (self._channel, channel_end), (wake, wake_end) = os.pipe(), os.pipe(), os.pipe()
        self._child = os.fork()
        if not self._child:
            self._be_child(work, log_end, channel_end)
        with contextlib.suppress(OSError):  # the child does the same; whichever is first counts
            os.setpgid(self._child, self._child)
        # Our own copies of the writing ends stay open, so that no pipe ever reads as closed.
        for descriptor in (self._log, self._channel, wake, wake_end):
            os.set_blocking(descriptor, False)
        signal.set_wakeup_fd(wake_end, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, self._terminate)
        signal.signal(signal.SIGINT, self._terminate)
        while (status := self._reap()) is None:
            wait = None if self._kill_at is None else max(self._kill_at - time.monotonic(), 0)
            select.select([self._log, self._channel, wake], [], [], wait)
            _read(wake)
            self._pump()
            if self._kill_at is not None and time.monotonic() >= self._kill_at:
                self._killed_for = self._killed_for or f"it ran past its timeout of {self._timeout:g}s"
                self._kill_at = None
                self._signal(signal.SIGKILL)
        self._signal(signal.SIGKILL)  # whatever it left running
        for _ in range(64):  # bounded, since a process that left the group could write for ever
            if not self._pump():
                break
        self._output(self._masker.flush())
        return self._outcome or self._crashed(status)

    @staticmethod
    def _be_child(work: Callable[[int], None], log: int, channel: int) -> NoReturn:
        code = 1
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            atexit._clear()  # those belong to the parent
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(log, 1)
            os.dup2(log, 2)
            sys.stdout = sys.stderr = open(1, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
            work(channel)
            atexit._run_exitfuncs()
            code = 0
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            os._exit(code)

    def _reap(self) -> int | None:
        """The child's exit code, once it has one. As a container's first process we also inherit its orphans."""
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == self._child:
                return os.waitstatus_to_exitcode(ended[1])
        return None

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child, number)

    def _terminate(self, *_: object) -> None:
        if not self._killed_for:
            self._killed_for = "it was told to stop"
            self._kill_at = time.monotonic() + GRACE_SECONDS
            self._signal(signal.SIGTERM)

    def _pump(self) -> bool:
        # A secret is announced before it can be printed, so read the output first and the messages second.
        output = _read(self._log)
        while data := _read(self._channel):
            self._messages += data
            if b"\n" in data:
                *lines, self._messages = self._messages.split(b"\n")
                for line in lines:
                    self._receive(msgspec.json.decode(line))
        self._output(self._masker.feed(output))
        return bool(output)

    def _receive(self, message: object) -> None:
        match message:
            case ["hide", str(value)]:
                self._masker.add(value)
            case ["xcom", str(key), str(text)]:
                self.xcoms[key] = text
            case ["rendered", dict(fields)]:
                self.rendered = fields
            case ["outcome", dict(outcome)]:
                self._outcome = msgspec.convert(outcome, Outcome)
                self._kill_at = time.monotonic() + GRACE_SECONDS

    def _crashed(self, code: int) -> Outcome:
        reason = f"the task's process exited with code {code} before the task ended"
        if self._killed_for:
            reason = f"the task was killed: {self._killed_for}"
        elif code == -signal.SIGKILL and (limit := os.environ.get("KUBEDAG_MEMORY_LIMIT")):
            reason = f"the task was killed, most likely for passing its memory limit of {limit} (OOMKilled)"
        elif code < 0:
            reason = f"the task's process was killed by signal {-code} ({signal.strsignal(-code)})"
        self._output(f"kubedag: {reason}\n".encode())
        return Outcome(state="failed", ended=utcnow(), reason=reason)


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 1 << 20)
    except BlockingIOError:
        return b""
