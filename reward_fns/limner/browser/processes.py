"""Measuring and ending a browser from outside, since a blocked page cannot do either for itself."""

import contextlib

import psutil


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._cpu: dict[psutil.Process, float] = {self._root: 0.0}
        self.resting_mb = 0.0
        self._gpu: set[psutil.Process] = set()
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
                with contextlib.suppress(psutil.Error):
                    if "--type=gpu-process" in " ".join(child.cmdline()):
                        self._gpu.add(child)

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
        return _is_alive(self._root)

    def lost_gpu(self) -> bool:
        """Chromium replaces the process that draws WebGL without a word, and what it had drawn is gone."""
        return not all(map(_is_alive, self._gpu))

    def kill(self) -> None:
        self.refresh()
        for process in self._cpu:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
