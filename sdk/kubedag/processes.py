"""Child processes whose output goes to the task's log."""

import contextlib
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .logs import LoggingMixin

_TIDY_SECONDS = 5


class SubprocessResult(NamedTuple):
    exit_code: int
    output: str  # the last line


class SubprocessHook(LoggingMixin):
    _group: int | None = None

    def run_command(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None = None,
        output_encoding: str = "utf-8",
        cwd: str | None = None,
    ) -> SubprocessResult:
        """Run a command in `cwd`, or else in a temporary folder."""
        import subprocess
        import tempfile

        with contextlib.ExitStack() as stack:
            cwd = cwd or stack.enter_context(tempfile.TemporaryDirectory(prefix="task", ignore_cleanup_errors=True))
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=cwd,
                env=env,
                process_group=0,
            )
            self._group, last = child.pid, ""
            try:
                for line in child.stdout or ():
                    last = line.decode(output_encoding, errors="backslashreplace").rstrip()
                    sys.stdout.write(last + "\n")
                    sys.stdout.flush()
                return SubprocessResult(child.wait(), last)
            except BaseException:
                self.send_sigterm()
                with contextlib.suppress(subprocess.TimeoutExpired):  # time for its traps to tidy up
                    sys.stdout.write(child.communicate(timeout=_TIDY_SECONDS)[0].decode(errors="backslashreplace"))
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                raise
            finally:
                self._group = None

    def send_sigterm(self) -> None:
        if self._group:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._group, signal.SIGTERM)


def exit_codes(given: int | Sequence[int] | None) -> Sequence[int]:
    return [given] if isinstance(given, int) else given or []
