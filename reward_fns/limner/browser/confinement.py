"""What Chromium may reach: a bare environment, and under root, the rights of nobody."""

import hashlib
import logging
import os
import shutil
import stat
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from limner.core.errors import SetupError

logger = logging.getLogger("limner")

NOBODY = 65534
_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX")
_UNICODE_DATA = "icudtl.dat"
"""It lies beside the program in every build of Chromium."""
_BROWSER_FILES = (
    *(_UNICODE_DATA, "snapshot_blob.bin", "v8_context_snapshot.bin", "chrome_crashpad_handler"),
    *("resources.pak", "chrome_[0-9]*_percent.pak", "headless_*.pak", "locales/*.pak"),
    *("libEGL.so", "libGLESv2.so", "libvulkan.so.1", "libvk_swiftshader.so", "vk_swiftshader_icd.json", "libffmpeg.so"),
)


def is_root() -> bool:
    return os.geteuid() == 0


def environment(profile: Path) -> dict[str, str]:
    """None of the trainer's keys."""
    passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return passed_on | {"HOME": str(profile), "TMPDIR": str(profile)}


def browser_user() -> int | None:
    """The user and group that Chromium runs as, or None for this process's own."""
    return NOBODY if is_root() and _can_become_nobody() else None


@cache
def _can_become_nobody() -> bool:
    try:
        subprocess.run(["/bin/sh", "-c", ":"], user=NOBODY, group=NOBODY, extra_groups=[], cwd="/", check=True)
    except (OSError, subprocess.SubprocessError):
        logger.warning("this container lets root become no other user, so Chromium runs as root, with no sandbox")
        return False
    return True


def new_profile() -> Path:
    """An empty folder that only the browser's user can enter."""
    user = browser_user()
    profile = Path(tempfile.mkdtemp(prefix="limner-chromium-", dir=_shared_folder() if user else None))
    if user:
        os.chown(profile, user, user)
    return profile


@cache
def runnable(executable: str) -> str:
    """A path at which the browser's user can run it. Under /root, that takes a copy of the browser's own files."""
    if browser_user() is None:
        return executable
    path = Path(executable).resolve()
    for candidate in Path(executable).absolute(), path:
        if _nobody_can_run(candidate):
            return str(candidate)
    with path.open("rb") as file:
        is_program = file.read(4) == b"\x7fELF"
    if not (is_program and path.with_name(_UNICODE_DATA).is_file()):
        raise SetupError(
            f"the browser {executable} runs as the user nobody, who cannot reach it. "
            "Move it to a folder such as /usr/local/bin, or name Chromium's own program instead"
        )
    return str(_shared_copy(path) / path.name)


def _nobody_can_run(path: Path) -> bool:
    command = ["/bin/sh", "-c", 'test -r "$0" && test -x "$0"', str(path)]
    return subprocess.run(command, user=NOBODY, group=NOBODY, extra_groups=[], cwd="/", check=False).returncode == 0


def _shared_copy(program: Path) -> Path:
    """A folder that all can read. The program may lie in a home, so only the files that Chromium needs go in."""
    digest = hashlib.sha256(f"{program} {program.stat().st_mtime_ns}".encode()).hexdigest()[:12]
    copy = _shared_folder() / f"limner-shared-browser-{digest}"
    if copy.exists() and copy.lstat().st_uid == 0:
        return copy
    draft = Path(tempfile.mkdtemp(prefix="limner-shared-browser-", dir=copy.parent))
    try:
        for file in [program, *(file for pattern in _BROWSER_FILES for file in program.parent.glob(pattern))]:
            target = draft / file.relative_to(program.parent)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, target)
        subprocess.run(["chmod", "-R", "u=rwx,go=rx", draft], check=True)
    except BaseException:
        shutil.rmtree(draft)
        raise
    try:
        draft.rename(copy)
    except OSError:  # Another process was quicker, or another user has taken the name.
        return draft
    return copy


def _shared_folder() -> Path:
    usual = Path(tempfile.gettempdir()).resolve()
    return usual if _is_open_to_all(usual) else Path("/tmp")


def _is_open_to_all(path: Path) -> bool:
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))
