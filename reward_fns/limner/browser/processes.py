"""Measuring and ending a browser from outside, since a blocked page cannot do either for itself."""

import contextlib

import psutil


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._cpu: dict[psutil.Process, float] = {self._root: 0.0}
        self.resting_mb = 0.0
        self.refresh()

    def mark_resting(self) -> None:
        """Take the memory in use now as the level that later growth is measured from."""
        self.refresh()
        self.resting_mb = self.usage()[1]

    def refresh(self) -> None:
        """Look for new children. It reads the whole process table, so `usage` does not."""
        with contextlib.suppress(psutil.Error):
            for child in self._root.children(recursive=True):
                self._cpu.setdefault(child, 0.0)

    def usage(self) -> tuple[float, float]:
        """Processor seconds so far, and resident megabytes now."""
        memory = 0
        for process in self._cpu:
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                self._cpu[process] = times.user + times.system
                memory += process.memory_info().rss
        return sum(self._cpu.values()), memory / 2**20

    def alive(self) -> bool:
        try:
            return self._root.is_running() and self._root.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def kill(self) -> None:
        self.refresh()
        for process in self._cpu:
            with contextlib.suppress(psutil.Error):
                process.kill()
