"""Puts the browser libraries and the fast engine's WebAssembly into the package. The rest is in pyproject.toml."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
MODULES = ROOT / "node_modules"
RENDER = ROOT / "reward_fns/limner/media/p5"

# npm package: its script and its licence.
LIBRARIES = {
    "acorn": ("dist/acorn.js", "LICENSE"),
    "astring": ("dist/astring.min.js", "LICENSE"),
    "p5": ("lib/p5.min.js", "license.txt"),
    "p5.brush": ("dist/p5.brush.js", "LICENSE.md"),
    "p5-2": ("lib/p5.min.js", "license.txt"),
    "p5.brush-2": ("dist/p5.brush.js", "LICENSE.md"),
}


class BuildWithLibraries(build_py):
    def run(self) -> None:
        npm, node = shutil.which("npm"), shutil.which("node")
        if not (npm and node):
            raise SystemExit("Building Limner needs Node.js 18 or later with npm (Debian: apt-get install npm).")
        subprocess.run([npm, "ci"], cwd=ROOT, check=True)
        vendor = RENDER / "vendor"
        vendor.mkdir(exist_ok=True)
        for package, (script, licence) in LIBRARIES.items():
            shutil.copyfile(MODULES / package / script, vendor / f"{package}.js")
            shutil.copyfile(MODULES / package / licence, vendor / f"{package}.LICENSE.txt")
        compiler = [node, MODULES / "assemblyscript/bin/asc.js", "--config", RENDER / "wasm/asconfig.json"]
        subprocess.run(compiler, cwd=ROOT, check=True)
        super().run()


setup(cmdclass={"build_py": BuildWithLibraries})
