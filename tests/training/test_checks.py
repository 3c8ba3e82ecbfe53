"""What is checked before a launch, and that each failure says what to type."""

import re
import shutil
import sys
from importlib import metadata
from itertools import product
from types import SimpleNamespace

import pytest

from limner import InputError
from limner_plugin.training import checks
from limner_plugin.training.gpus import gpu_environment
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan
from limner_plugin.training.recipe import parse_setting
from limner_plugin.training.reward_check import RewardTrial
from support import ROOT, limner
from support.training import pretend_gpus, write_recipe


@pytest.fixture(autouse=True)
def one_machine(monkeypatch):
    for name in ("RAY_ADDRESS", "CUDA_VISIBLE_DEVICES", "LIMNER_URL", "MEGATRON_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def check(tmp_path):
    """Runs one check for a recipe on a host, and gives its line."""

    def run(name, host, *changes, recipe="qwen3.5-4b"):
        plan = make_plan(str(recipe), host, [*map(parse_setting, changes)], tmp_path / "run", None, None)
        every = {**checks.machine_checks(plan), **checks.data_checks(plan, lambda: prepare_data(plan, tmp_path))}
        (outcome,) = checks.run_checks({name: every[name]})
        return str(outcome)

    return run


@pytest.fixture
def installed(monkeypatch):
    """Pretends that packages are at these versions, or absent for None."""
    versions, real = {}, metadata.version

    def version(name):
        if name in versions and versions[name] is None:
            raise metadata.PackageNotFoundError(name)
        return versions.get(name) or real(name)

    monkeypatch.setattr(metadata, "version", version)
    return versions


def test_a_host_without_its_gpu_packages_or_pins_says_what_to_install(check, installed, tmp_path, monkeypatch):
    installed |= {"openrlhf": "0.11.2", "verl": "0.9.1", "vllm": None, "deepspeed": None, "transformers": "5.16.0"}
    line = check("packages", "openrlhf")
    assert re.search(
        r"FAIL .*vllm is not installed; deepspeed.*install vllm.* && .*flash-attn.*no-build-isolation", line
    )
    assert "pip install 'transformers==5.15.0'" in line
    assert re.search(r"FAIL .*'verl\[vllm\]==0.9.1'.*transformers is 5.16.0.*<5.11", check("packages", "verl"))
    installed |= {"vllm": "0.29.0", "deepspeed": "1", "flash-attn": "2.8.3", "transformers": "5.15.0"}
    assert "flash-attn does not load" in check("packages", "openrlhf")
    (tmp_path / "flash_attn.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert re.match(r"warn .*pip install flash-linear-attention", check("packages", "openrlhf"))


def test_versions_that_a_host_does_not_work_with_are_refused(check, installed, monkeypatch):
    installed |= {"vllm": "0.30.0", "trl": "1.12.0"}
    assert "vllm is 0.30.0, and vllm==0.29.0 is needed" in check("packages", "openrlhf")
    assert not re.search("TRL|Python", check("packages", "verl"))
    installed["trl"] = "1.13.0"
    monkeypatch.setattr("platform.python_version", lambda: "3.13.1")
    assert re.match(r"FAIL .*Python 3.13.1.*pip uninstall trl", check("packages", "verl"))


def test_what_is_trained_must_fit_on_the_gpus(check, tmp_path, monkeypatch):
    pretend_gpus(monkeypatch, tmp_path, [0] * 8)
    for recipe, host in [("qwen3.5-4b", "trl"), *product(["qwen3.5-4b", "qwen3.8-27b"], ["openrlhf", "verl"])]:
        assert check("gpus", host, recipe=recipe).startswith("ok")
    assert re.match(r"FAIL .*at least 99 GB.* has 84 GB", check("gpus", "trl", "trl.args.use_peft=false"))
    assert check("gpus", "trl", "trl.args.use_peft=false", "model=Qwen/Qwen3.5-2B").startswith("ok")
    for host in "openrlhf", "verl":
        assert re.match("FAIL .*at least", check("gpus", host, "model=Qwen/Qwen3.8-27B", f"{host}.gpus=4"))


def test_slime_needs_numpy_1_and_a_newer_sglang_for_images(check, installed, tmp_path, monkeypatch):
    setup = tmp_path / "slime/backends/megatron_utils/initialize.py"
    setup.parent.mkdir(parents=True)
    setup.write_text('assert np.__version__.startswith("1."), "Megatron does not support numpy 2.x"')
    (tmp_path / "train.py").touch()
    monkeypatch.setenv("SLIME_DIR", str(tmp_path))
    monkeypatch.setenv("MEGATRON_DIR", str(tmp_path))
    installed |= {"numpy": "2.4.0", "sglang": "0.5.15.post1"}
    assert re.match(r"FAIL .*numpy is 2.4.0.*pip install 'numpy<2'", check("packages", "slime"))
    installed["numpy"] = "1.26.4"
    assert check("packages", "slime").startswith("ok") and check("images", "slime", "steps=1").startswith("ok")
    assert re.match(
        r"warn .*sglang>=0.5.19 is needed.*height and width", check("images", "slime", "steps=1", recipe="copy")
    )


def test_the_trainer_gets_only_gpus_that_the_judge_does_not_use(check, tmp_path, monkeypatch):
    pretend_gpus(monkeypatch, tmp_path, [70_000] * 2 + [500] * 6)
    assert re.match(r"FAIL .*needs 8 .* has 8, of which 2 are in use.*--set verl.gpus=N", check("gpus", "verl"))
    plan = make_plan("qwen3.5-4b", "verl", [("verl.gpus", 4)], tmp_path / "run", None, None)
    assert gpu_environment(plan)["CUDA_VISIBLE_DEVICES"] == "2,3,4,5"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    assert gpu_environment(plan) == {"CUDA_VISIBLE_DEVICES": "4,5,6,7"}


@pytest.mark.parametrize("host", ["openrlhf", "slime", "verl"])
def test_the_samples_of_a_step_must_divide_among_the_gpus(check, host):
    assert check("batch", host).endswith("in 8 update(s) of 8")
    assert re.match(rf"FAIL .*does not divide by 6.*--set {host}.gpus=N", check("batch", host, f"{host}.gpus=6"))
    assert re.match(r"warn .*in 4 update\(s\) of 16", check("batch", host, f"{host}.nodes=2"))


def test_the_disk_must_hold_the_checkpoints(check, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300e9))
    assert re.match(r"ok .*about 208\.\d GB", check("disk", "openrlhf"))
    assert re.match(r"FAIL .*about 484\.\d GB.*--run DIR", check("disk", "openrlhf", "openrlhf.args.ckpt.save_hf=true"))
    assert check("disk", "verl", recipe="qwen3.8-27b").startswith("FAIL")
    # Megatron never deletes the checkpoint that it numbers 0.
    assert "about 143.8 GB" in check("disk", "slime") and "about 208.2 GB" in check("disk", "slime", "save_every=1")


def test_a_missing_browser_is_named(check):
    assert check("browser", "trl", "steps=1").startswith("ok")
    assert re.match("FAIL .*/no/chromium", check("browser", "trl", "steps=1", "reward.render.browser=/no/chromium"))


@pytest.mark.parametrize(("rate", "expected"), [(10, "ok .* 6 s"), (0.5, "warn .* 128 s.*GPUs will wait.*Fix: ")])
def test_a_reward_that_cannot_keep_up_is_a_warning(check, monkeypatch, rate, expected):
    monkeypatch.setattr(checks, "try_reward", lambda *_: RewardTrial({}, rate))
    assert re.match(expected, check("reward", "verl", "steps=1"))


def test_only_a_known_check_can_be_skipped():
    assert [str(each).split() for each in checks.run_checks({"disk": sys.exit}, ["disk"])] == [
        ["warn", "disk", "skipped"]
    ]
    with pytest.raises(InputError, match="no check named 'disc'"):
        list(checks.run_checks({}, ["disc"]))


def test_doctor_runs_every_check_for_a_host_and_writes_nothing(tmp_path):
    recipe = write_recipe(tmp_path, extends="qwen3.5-4b", steps=1)
    done = limner("doctor", "--host", "verl", "--recipe", recipe, "--set", "verl.gpus=6", cwd=tmp_path)
    statuses = {line.split()[1]: line.split()[0] for line in done.stdout.splitlines()}
    assert done.returncode == 1 and statuses["batch"] == "FAIL" and statuses["reward"] == "ok"
    assert tuple(statuses) == checks.CHECK_NAMES and not (tmp_path / "runs").exists()


def test_nothing_says_to_install_limner_from_pypi():
    files = [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("plugin/**/*.py"),
        *ROOT.glob("reward_fns/**/*.py"),
    ]
    advice = re.compile(r"""install (-\S+ )*['"]?limner\b""")
    assert [path.name for path in files if advice.search(path.read_text(encoding="utf-8"))] == []
