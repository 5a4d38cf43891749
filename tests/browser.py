"""Headless Chromium and a running `kubedag ui`, for the page's tests and its benchmark."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_FLAGS = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Chromium is missing: run `make browser`, or name it in CHROMIUM"
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=[f"--disable-{each}" for each in _FLAGS])


@contextmanager
def serving(*arguments):
    """The link that `kubedag ui` prints, and its process."""
    command = [sys.executable, "-m", "kubedag_cli", "ui", "--port", "0", "-o", "json", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads("".join(server.stdout.readline() for _ in range(3)))["url"], server
        finally:
            server.terminate()
