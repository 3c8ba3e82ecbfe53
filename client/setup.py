"""`pip install ./client`: Limner for a trainer that scores on `limner serve`. It needs no Node.js, browser or torch.

It is the same code under the same name, so a later `pip install .` replaces it with the whole product.
"""

import re
import runpy
import tomllib
from pathlib import Path

from setuptools import find_packages, setup

NEEDED = {"httpx", "numpy", "pillow", "platformdirs", "psutil", "pydantic", "pyyaml", "tenacity"}
FOLDERS = {"limner": "../reward_fns", "limner_plugin": "../plugin"}

project = tomllib.loads(Path("../pyproject.toml").read_text(encoding="utf-8"))["project"]
version = runpy.run_path("../reward_fns/limner/core/version.py")["VERSION"]
setup(
    name=project["name"],
    version=f"{version}+client",
    python_requires=project["requires-python"],
    install_requires=[line for line in project["dependencies"] if re.split(r"[^\w-]", line)[0] in NEEDED],
    packages=[
        found for name, folder in FOLDERS.items() for found in find_packages(folder, include=[name, f"{name}.*"])
    ],
    package_dir={name: f"{folder}/{name}" for name, folder in FOLDERS.items()},
    package_data={"": ["py.typed", "*.yaml", "js/**/*.js"]},
)
