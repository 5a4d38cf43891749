"""A task that runs Bash."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ..baseoperator import BaseOperator
from ..context import Context, context_to_airflow_vars
from ..exceptions import AirflowException, AirflowSkipException
from ..processes import SubprocessHook, SubprocessResult, exit_codes

_LONGEST_ARGUMENT = 100_000  # Linux refuses one of 128 KiB


class BashOperator(BaseOperator):
    template_fields: Sequence[str] = ("bash_command", "env", "cwd")
    template_ext: Sequence[str] = (".sh", ".bash")

    def __init__(
        self,
        *,
        bash_command: str,
        env: dict[str, str] | None = None,
        append_env: bool = False,
        output_encoding: str = "utf-8",
        skip_on_exit_code: int | Sequence[int] | None = 99,
        skip_exit_code: int | None = None,
        cwd: str | None = None,
        output_processor: Callable[[str], Any] = lambda line: line,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command, self.env, self.append_env, self.cwd = bash_command, env, append_env, cwd
        self.output_encoding, self.output_processor = output_encoding, output_processor
        self.skip_on_exit_code = exit_codes(skip_on_exit_code if skip_exit_code is None else skip_exit_code)

    @cached_property
    def subprocess_hook(self) -> SubprocessHook:
        return SubprocessHook()

    def get_env(self, context: Context) -> dict[str, str]:
        inherited = os.environ if self.env is None or self.append_env else {}
        own = {name: str(value) for name, value in (self.env or {}).items()}
        return {**inherited, **own, **context_to_airflow_vars(context, in_env_var_format=True)}

    def execute(self, context: Context) -> Any:
        if not isinstance(self.bash_command, str):
            raise TypeError(f"bash_command must be a string, not {self.bash_command!r}")
        if self.cwd is not None and not os.path.isdir(self.cwd):
            raise AirflowException(f"cwd {self.cwd!r} is not a folder")
        self.log.info("Running: %s", context["ti"].services.conceal(self.bash_command))
        result = self._run(self.get_env(context))
        if result.exit_code in self.skip_on_exit_code:
            raise AirflowSkipException(f"the command exited with code {result.exit_code}")
        if result.exit_code:
            raise AirflowException(f"the command exited with code {result.exit_code}")
        return self.output_processor(result.output)

    def _run(self, env: dict[str, str]) -> SubprocessResult:
        import shutil
        import tempfile

        def bash(*arguments: str) -> SubprocessResult:
            command = [shutil.which("bash") or "bash", *arguments]
            return self.subprocess_hook.run_command(command, env, self.output_encoding, self.cwd)

        if len(self.bash_command.encode()) < _LONGEST_ARGUMENT:
            return bash("-c", self.bash_command)
        with tempfile.NamedTemporaryFile("w", suffix=".sh") as script:
            print(self.bash_command, file=script, flush=True)
            return bash(script.name)
