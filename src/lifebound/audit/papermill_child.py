"""The script that ``kernel.execute`` starts, in the job's folder, which is its argument."""

import gc
import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
from traitlets.config import Config

# Kernels that start together can pick the same TCP port. Socket files in the job's own folder
# cannot collide, and a relative name stays under the system's limit of about 100 characters.
_SOCKET_FILES = {"KernelManager": {"transport": "ipc", "ip": "socket"}}
# Windows has no socket files, so it tries again.
STARTS = 1 if os.name == "posix" else 4


def _die_with_caller(folder: str) -> None:
    os.read(0, 1)  # Returns when the caller closes the pipe, or dies.
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(descendants, timeout=2)
    shutil.rmtree(folder, ignore_errors=True)  # A caller that was killed cannot.
    os._exit(1)


def execute_retrying_start() -> None:
    """Run the notebook. A kernel that dies before its first cell may have lost a TCP port."""
    for _ in range(STARTS - 1):
        try:
            return _execute()
        except RuntimeError as error:
            if "Kernel died before replying" not in str(error):
                raise
    return _execute()


def _execute() -> None:
    import papermill  # Only now, after the lines at the bottom that shorten its import.

    papermill.execute_notebook(
        "source.ipynb",
        "executed.ipynb",
        parameters=json.loads(Path("parameters.json").read_bytes()),
        kernel_name="python3",
        progress_bar=False,
        request_save_on_cell_execute=False,
        start_timeout=300,
        config=Config(_SOCKET_FILES if os.name == "posix" else {}),
    )


if __name__ == "__main__":
    # jsonschema imports this if it can, and it takes two seconds to build parsers that go unused.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    gc.set_threshold(50_000)  # Each full collection walks every module imported so far.
    threading.Thread(target=_die_with_caller, args=(sys.argv[1],), daemon=True).start()
    execute_retrying_start()
