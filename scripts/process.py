"""A server's process: started, awaited, and ended by its id."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Self

from scripts.programs import ROOT, ServerError, installing

START_SECONDS = 240
STOP_SECONDS = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """One server process. With no `folder`, it gets a scratch one that leaving the `with` block removes."""

    name: str

    def __init__(self, folder: Path | None = None, port: int | None = None) -> None:
        self.scratch = folder is None
        self.folder = folder or ROOT / "scratch" / f"{self.name.lower()}-{os.urandom(6).hex()}"
        self.port = port or free_port()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if self.scratch:
            self.kill()
            shutil.rmtree(self.folder, ignore_errors=True)
        else:
            self.stop()

    @property
    def pid(self) -> int | None:
        """The process that was started for this folder, if it still runs. An id can be used again by an
        unrelated process, so its time of birth must agree too."""
        if self._process:
            self._process.poll()
        try:
            pid, born = (self.folder / "pid").read_text().split(" ", 1)
        except (FileNotFoundError, ValueError):
            return None
        return int(pid) if _birth(int(pid)) == born else None

    def start(self) -> Self:
        """Return once it answers. A server that runs already is left as it is."""
        self.launch()
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self.pid is None or time.monotonic() > deadline:
                self.kill()
                log = (self.folder / "output.log").read_text(errors="replace")
                raise ServerError(f"{self.name} did not start. Its log ends:\n{log[-2000:]}")
            time.sleep(0.1)
        return self

    def launch(self) -> None:
        """As `start`, without waiting."""
        if self.pid is None:
            self._spawn()

    def stop(self) -> None:
        self._end(signal.SIGTERM)
        self.kill()

    def kill(self) -> None:
        """As `kill -9`. The data stays, and `start` brings the server back on the same port."""
        self._end(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def _spawn(self) -> None:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", self.port))
            except OSError:
                raise ServerError(f"{self.name} needs port {self.port}, which is in use") from None
        with installing():
            self.folder.mkdir(parents=True, exist_ok=True)
        command, options = self._prepare()
        with (self.folder / "output.log").open("wb") as log:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        (self.folder / "pid").write_text(f"{self._process.pid} {_birth(self._process.pid)}")

    def _end(self, how: signal.Signals) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, how)
        deadline = time.monotonic() + STOP_SECONDS
        while self.pid and time.monotonic() < deadline:
            time.sleep(0.05)
        if self._process and not self.pid:
            self._process.wait()  # its other threads hold the port a moment longer

    def _prepare(self) -> tuple[list, dict]:
        """The command, and further arguments for `Popen`."""
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError


def _birth(pid: int) -> str | None:
    """When a running process began, or None."""
    if Path("/proc/self").exists():
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return None
        return None if fields[0] == "Z" else fields[19]
    listed = subprocess.run(["ps", "-o", "lstart=", "-p", str(pid)], capture_output=True, text=True)
    return listed.stdout.strip() or None
