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

logger = logging.getLogger("limner")

NOBODY = 65534
_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX")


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
    """The browser, or a copy of its folder if its user cannot reach it, as under /root."""
    path = Path(executable).resolve()
    if browser_user() is None or _is_open_to_all(path):
        return executable
    digest = hashlib.sha256(f"{path} {path.stat().st_mtime_ns}".encode()).hexdigest()[:12]
    copy = _shared_folder() / f"limner-browser-{digest}"
    if not (copy.exists() and copy.lstat().st_uid == 0):
        draft = Path(tempfile.mkdtemp(prefix="limner-browser-", dir=copy.parent))
        shutil.copytree(path.parent, draft, symlinks=True, dirs_exist_ok=True)
        subprocess.run(["chmod", "-R", "go+rX,go-w", draft], check=True)
        try:
            draft.rename(copy)
        except OSError:  # Another process was quicker, or another user has taken the name.
            copy = draft
    return str(copy / path.name)


def _shared_folder() -> Path:
    usual = Path(tempfile.gettempdir()).resolve()
    return usual if _is_open_to_all(usual) else Path("/tmp")


def _is_open_to_all(path: Path) -> bool:
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))
