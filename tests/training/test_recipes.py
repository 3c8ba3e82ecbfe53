"""The shipped recipes and users' own, through each host's real argument parser."""

import json
import os
import pkgutil
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from limner import InputError
from limner_plugin.hosts.registry import host_named
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan
from limner_plugin.training.ray_cluster import no_cloud_lookup, ray_environment
from limner_plugin.training.recipe import RECIPES, host_flags, load_recipe, recipe_names
from support.data import data_url, write_jsonl
from support.hosts import SLIME_DIR, needs_openrlhf, needs_slime, openrlhf_args, slime_args
from support.training import dry_run, make_checkpoint, train, value, write_recipe
from support.verl import needs_verl, verl_config

NAMES = ["copy", "draw", "qwen3.5-4b", "qwen3.8-27b", "vectorise"]
HOSTS = ["openrlhf", "slime", "verl", "trl"]
WITH_PICTURES = ["copy", "vectorise"]
UPDATE_SIZE = {"copy": 8, "draw": 8, "qwen3.5-4b": 8, "qwen3.8-27b": 64, "vectorise": 8}
TOKENS = {"copy": 6144, "draw": 6144, "qwen3.5-4b": 6144, "qwen3.8-27b": 3072, "vectorise": 6144}
HERE = Path(__file__).parent
SLIME_FLAGS = (HERE / "slime_flags.txt").read_text().split()
"""slime ignores flags that it does not know. These are checked against its parsers, and the recipes against these."""


@cache
def flags_of(name, host):
    (flags,) = dry_run(name, "--host", host)
    return flags


def stages(folder, host):
    """The commands of a curriculum whose first stage is resumed, and whose second has images."""
    listed = [{"name": "rows"}, {"name": "pictures", "tasks": ["copy"], "steps": 2}]
    recipe = write_recipe(folder, extends="qwen3.5-4b", stages=listed)
    make_checkpoint(host, folder / "run/stages/rows/checkpoints", 20)
    return dry_run(recipe, "--host", host, "--resume", folder / "run")


def test_recipes_are_found_by_name_and_say_what_they_need():
    assert set(recipe_names()) >= {*NAMES, "smollm-cpu"}
    listing = train().stdout
    assert all(f"{name}: " in listing for name in recipe_names())
    assert all(line.split()[2:] for line in listing.splitlines() if line.startswith("  --host"))


@needs_openrlhf
@pytest.mark.parametrize("name", NAMES)
def test_openrlhf_accepts_the_recipe(name):
    args = openrlhf_args(flags := flags_of(name, "openrlhf"))
    assert args.actor.model_name_or_path == load_recipe(name).model
    assert (args.algo.advantage.estimator, args.algo.kl.init_coef) == ("dr_grpo", 0)
    assert (args.rollout.batch_size, args.rollout.n_samples_per_prompt, args.rollout.temperature) == (8, 8, 1.0)
    assert (args.train.batch_size, args.rollout.max_new_tokens) == (UPDATE_SIZE[name], TOKENS[name])
    assert args.data.max_len == 3072 + TOKENS[name] and not args.ckpt.save_hf
    assert args.ds.zero_stage == (3 if name == "qwen3.8-27b" else 2)
    assert (args.ckpt.save_steps, args.ckpt.load_enable, args.ckpt.disable_ds) == (10, False, False)
    assert not (args.data.apply_chat_template or args.ds.packing_samples or args.ds.use_liger_kernel)
    assert args.data.max_images_per_prompt == (name in WITH_PICTURES)
    assert args.actor.num_nodes * args.actor.num_gpus_per_node == args.vllm.num_engines * args.vllm.tensor_parallel_size
    assert "AgentExecutor" in Path(args.train.agent_func_path).read_text()
    with pytest.raises(SystemExit):
        openrlhf_args([*flags, "--actor.adam.rate", "1"])


@needs_openrlhf
def test_openrlhf_accepts_stages(tmp_path):
    first, second = map(openrlhf_args, stages(tmp_path, "openrlhf"))
    assert (first.ckpt.load_enable, second.ckpt.load_enable) == (True, False)
    assert second.actor.model_name_or_path == first.ckpt.output_dir


@pytest.mark.parametrize("name", NAMES)
def test_slime_gets_known_flags_and_real_hooks(name):
    flags = flags_of(name, "slime")
    assert {word for word in flags if word.startswith("--")} <= set(SLIME_FLAGS)
    wanted = {"rollout-batch-size": "8", "n-samples-per-prompt": "8", "save-interval": "10"}
    wanted |= {"global-batch-size": str(UPDATE_SIZE[name]), "rollout-max-response-len": str(TOKENS[name])}
    wanted |= {"rollout-temperature": "1.0", "advantage-estimator": "grpo"}
    assert {flag: value(flags, f"--{flag}") for flag in wanted} == wanted
    assert "--disable-grpo-std-normalization" in flags
    assert json.loads(value(flags, "--apply-chat-template-kwargs")) == {"enable_thinking": False}
    assert ("--multimodal-keys" in flags) == value(flags, "--spec").endswith("_vl") == (name in WITH_PICTURES)
    for hook in ("rm", "reward-post-process", "rollout-log-function"):
        assert callable(pkgutil.resolve_name(value(flags, f"--custom-{hook}-path")))
    gpus = int(value(flags, "--actor-num-nodes")) * int(value(flags, "--actor-num-gpus-per-node"))
    assert gpus % int(value(flags, "--rollout-num-gpus-per-engine")) == 0


@needs_slime
@pytest.mark.parametrize(("name", "script"), [("qwen3.5-4b", "qwen3.5-4B.sh"), ("qwen3.8-27b", "qwen3.5-27B.sh")])
def test_the_models_shape_is_the_one_that_slime_publishes(name, script):
    shell = ["bash", "-c", 'source "$0"; echo "${MODEL_ARGS[@]}"', f"{SLIME_DIR}/scripts/models/{script}"]
    theirs = subprocess.run(shell, capture_output=True, text=True, check=True).stdout.replace("1e-6", "1e-06")
    ours = " ".join(flags_of(name, "slime"))
    assert {part.strip() for part in theirs.split("--")} <= {part.strip() for part in ours.split("--")}
    assert ("--untie" in ours) == ("--untie" in theirs)


@needs_slime
def test_slime_resumes_one_stage_and_starts_the_next_from_its_weights(tmp_path):
    (first, rest), (second, _) = map(slime_args, stages(tmp_path, "slime"))
    assert (first.load, first.start_rollout_id) == (first.save, None)
    assert (second.load, second.start_rollout_id, second.finetune) == (first.save, 0, True)
    assert "slime_plugins.models.qwen3_5_vl" in rest


@needs_slime
@pytest.mark.skipif(not os.environ.get("MEGATRON_DIR"), reason="set MEGATRON_DIR, and have SGLang importable")
def test_slime_megatron_and_sglang_leave_no_flag_over(tmp_path):
    commands = [flags_of(name, "slime") for name in [*NAMES, "revise"]] + stages(tmp_path, "slime")
    assert {word for flags in commands for word in flags if word.startswith("--")} == set(SLIME_FLAGS)
    path = os.pathsep.join([SLIME_DIR, os.environ["MEGATRON_DIR"], os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, HERE / "slime_parser.py"],
        input=json.dumps([*commands, [*commands[0], "--sglang-typo"]]),
        env=os.environ | {"PYTHONPATH": path, "CUDA_DEVICE_MAX_CONNECTIONS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    *parsed, (_, typo) = json.loads(done.stdout.splitlines()[-1])
    assert ([left_over for _, left_over in parsed], typo) == ([[]] * len(commands), ["--sglang-typo"])
    for args, _ in parsed:
        model_parallel = args["tensor_model_parallel_size"] * args["pipeline_model_parallel_size"]
        assert args["global_batch_size"] % (args["actor_num_nodes"] * 8 // model_parallel) == 0
        assert args["num_query_groups"] % args["tensor_model_parallel_size"] == 0
        assert (args["lr"], args["sglang_mem_fraction_static"]) == (1e-6, 0.75)


def test_trl_accepts_the_recipes_and_stages(tmp_path):
    from limner_plugin.hosts.trl.launcher.grpo import parse

    for flags in [flags_of("copy", "trl"), flags_of("qwen3.5-4b", "trl"), *stages(tmp_path, "trl")]:
        job, config, model = parse(flags)
        assert (config.generation_batch_size, config.num_generations, config.max_completion_length) == (64, 8, 6144)
        assert config.per_device_train_batch_size * config.gradient_accumulation_steps == 8
        assert (config.save_steps, config.temperature, config.shuffle_dataset) == (10 * 8, 1.0, False)
        assert config.chat_template_kwargs == {"enable_thinking": False} and model.use_peft
        assert config.scale_rewards == "none"
    assert job.start_from == str(tmp_path / "run/stages/rows/checkpoints/checkpoint-20")  # It holds the adapter.
    with pytest.raises(InputError, match="runs on openrlhf, slime"):
        dry_run("qwen3.8-27b", "--host", "trl", "--", "--bf16")


@needs_verl
@pytest.mark.parametrize("name", NAMES)
def test_verl_accepts_the_recipe(name):
    from hydra.errors import ConfigCompositionException
    from verl.trainer.ppo.reward import resolve_reward_manager_cls

    config = verl_config(words := flags_of(name, "verl"))
    actor, rollout = config.actor_rollout_ref.actor, config.actor_rollout_ref.rollout
    assert (config.data.train_batch_size, rollout.n, actor.ppo_mini_batch_size * 8) == (8, 8, UPDATE_SIZE[name])
    assert (rollout.response_length, actor.optim.lr, actor.use_kl_loss) == (TOKENS[name], 1e-6, False)
    assert config.data.apply_chat_template_kwargs == {"enable_thinking": False}
    assert config.algorithm.norm_adv_by_std_in_grpo is False
    assert resolve_reward_manager_cls(config).__module__ == "limner_plugin.hosts.verl.manager"
    with pytest.raises(ConfigCompositionException):
        verl_config([*words, "trainer.save_frequency=1"])


@needs_verl
def test_verl_accepts_stages_and_its_own_overrides(tmp_path):
    folder = tmp_path / "a folder, quoted"
    folder.mkdir()
    first, second = map(verl_config, stages(folder, "verl"))
    assert (first.trainer.resume_mode, second.trainer.resume_mode) == ("auto", "disable")
    assert second.actor_rollout_ref.model.path == str(folder / "run/stages/rows/model")
    recipe = write_recipe(tmp_path, extends="qwen3.5-4b")
    (words,) = dry_run(recipe, "--host", "verl", "--", "trainer.logger=[console,wandb]", "+reward.mine=1e-3")
    assert (verl_config(words).trainer.logger, verl_config(words).reward.mine) == (["console", "wandb"], 1e-3)
    with pytest.raises(InputError, match=r"does not work with Limner's sampler.*custom_sampler.path=null"):
        dry_run(recipe, "--host", "verl", "--", "algorithm.filter_groups.enable=True")


def test_rows_with_and_without_images_never_run_under_zero_stage_3(tmp_path):
    write_jsonl(tmp_path / "seen.jsonl", [{"prompt": "<image>What?", "image": data_url("red")}])
    recipe = write_recipe(tmp_path, extends="qwen3.5-4b", tasks=["./rows.csv", "./seen.jsonl"])
    assert value(dry_run(recipe, "--host", "openrlhf")[0], "--ds.zero_stage") == "2"
    for change in (["--", "--ds.zero_stage", "3"], ["--set", "openrlhf.args.ds.zero_stage=3"]):
        with pytest.raises(InputError, match="hangs OpenRLHF under ZeRO stage 3"):
            dry_run(recipe, "--host", "openrlhf", *change)


def test_any_setting_or_host_flag_can_be_changed(tmp_path):
    recipe = write_recipe(tmp_path, extends="qwen3.5-4b", samples=4, openrlhf={"gpus": 2})
    changes = ["--set", "learning_rate=5e-7", "--set", "openrlhf.args.vllm.enable_sleep=false", "--set", "prompts=3"]
    own = ["--ds.zero_stage=2", "--reward.clip_range", "-1", "1", "--ds.adam_offload"]
    (flags,) = dry_run(recipe, "--host", "OpenRLHF", *changes, "--", *own)
    names = ("--actor.adam.lr", "--train.batch_size", "--vllm.num_engines", "--ds.zero_stage", "--reward.clip_range")
    assert [value(flags, name) for name in names] == ["5e-07", "4", "2", "2", "-1"]
    assert "--vllm.enable_sleep" not in flags and "--ds.adam_offload" in flags


@pytest.mark.parametrize(
    ("host", "words"),
    [
        ("openrlhf", "--rollout.batch_size 16 --rollout.n_samples_per_prompt 4 --rollout.max_new_tokens 8000"),
        ("slime", "--num-rollout 500 --rollout-batch-size 16 --n-samples-per-prompt 4 --rollout-max-response-len 8000"),
        ("trl", "--max_steps 4000 --num_generations 4 --max_completion_length 8000"),
        ("verl", "trainer.total_training_steps=500 ++data.train_batch_size=16 actor_rollout_ref.rollout.n=4"),
    ],
)
def test_sizes_among_the_hosts_own_flags_also_size_the_dataset_and_the_reward(tmp_path, host, words):
    sizes = {"steps": 500, "prompts": 16, "samples": 4, "max_response_tokens": 8000}
    no_flag_for = {"openrlhf": ["steps"], "trl": ["prompts"], "verl": ["max_response_tokens"]}.get(host, [])
    recipe = str(write_recipe(tmp_path, extends="qwen3.5-4b", **{key: sizes[key] for key in no_flag_for}))
    flags = host_flags(host_named(host), words.split())

    def planned(*settings):
        return make_plan(recipe, host, settings, tmp_path / "run", None, None)

    plan = planned(*flags)
    assert plan.jobs == planned(*sizes.items()).jobs and plan.state.recipe["steps"] == 500
    assert prepare_data(plan, tmp_path)[""].prepared.rows == 500 * 16
    assert planned(*flags, ("steps", 4)).jobs[0].settings.steps == 4  # As in a smoke test.


def test_a_flag_that_would_make_trl_miscount_its_steps_is_refused():
    with pytest.raises(InputError, match=r"gradient_accumulation_steps is 2, .* give 8.*--set"):
        dry_run("qwen3.5-4b", "--host", "trl", "--", "--gradient_accumulation_steps", 2)


@pytest.mark.parametrize(
    ("fields", "arguments", "message"),
    [
        ({"step": 3}, [], "mine.yaml: step: unknown key"),
        ({"version": 2}, [], "version"),
        ({"extends": "qwen"}, [], "the recipes are copy, .*qwen3.5-4b"),
        ({"extends": "./mine.yaml"}, [], "extends itself"),
        ({"stages": []}, [], "stages"),
        ({"stages": [{"name": "a"}, {"name": "a"}]}, [], "same name"),
        ({"stages": [{"name": "../a"}]}, [], "stages.0.name"),
        ({"stages": [{"name": "a", "rules": {"actions": {"southward": "halt"}}}]}, [], "southward: unknown key"),
        ({"stages": [{"name": "a"}, {"name": "b", "tasks": ["./gone.csv"]}]}, [], "gone.csv: no such file"),
        ({"stages": [{"name": "a"}]}, ["--set", "stages.b.steps=1"], "no stage named b"),
        ({"stages": [{"name": "a"}]}, ["--url", "http://127.0.0.1:1"], "must start the server"),
        ({"rules": {"window": 2}}, [], "rules apply to stages"),
        ({}, ["--set", "samples=1"], "samples"),
        ({}, ["--set", "samples"], "expected KEY=VALUE"),
        ({}, ["--set", "reward.judge.uri=x"], "judge.uri: unknown key"),
        ({}, ["--", "--vllm.tensor_parallel_size", "3"], "does not divide the 8 GPUs"),
        ({}, ["--set", "openrlhf.gpus=6"], "64 does not divide by 6. Change --set openrlhf.gpus=N"),
        ({}, ["stray"], "unexpected argument"),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_cause(tmp_path, fields, arguments, message):
    with pytest.raises(InputError, match=message):
        dry_run(write_recipe(tmp_path, model="some/model", **fields), "--host", "openrlhf", *arguments)


@pytest.mark.parametrize("host", HOSTS)
def test_resuming_needs_a_whole_checkpoint_and_starting_needs_none(tmp_path, host):
    recipe, run = write_recipe(tmp_path, extends="qwen3.5-4b"), tmp_path / "run"
    flag = {
        "openrlhf": "--ckpt.load_enable",
        "slime": "--override-opt-param-scheduler",
        "trl": "--resume_from_checkpoint",
        "verl": "trainer.resume_mode=auto",
    }[host]
    assert flag not in dry_run(recipe, "--host", host, "--run", run)[0] and not run.exists()
    for partial in ("_actor/global_step20", "iter_0000019", "checkpoint-20", "global_step_20/actor"):
        with pytest.raises(InputError, match=f"cannot resume: no {host} checkpoint"):
            dry_run(recipe, "--host", host, "--resume", run)
        (run / "checkpoints" / partial).mkdir(parents=True)
    with pytest.raises(InputError, match="cannot resume"):
        dry_run(recipe, "--host", host, "--resume", run)

    make_checkpoint(host, run / "checkpoints", 80 if host == "trl" else 10)  # TRL counts updates.
    assert flag in dry_run(recipe, "--host", host, "--resume", run)[0]
    plan = make_plan(str(recipe), host, [], None, run, None)
    assert plan.host.checkpoint(plan.jobs[0]).step == 10
    with pytest.raises(InputError, match="already holds checkpoints"):
        dry_run(recipe, "--host", host, "--run", run)


def test_a_dry_run_shows_no_token(tmp_path):
    url = "http://127.0.0.1:1/reward?token=secret"
    result = train(write_recipe(tmp_path, model="some/model"), "--host", "openrlhf", "--dry-run", "--url", url)
    assert "LIMNER_URL=http://127.0.0.1:1/reward " in result.stdout and "secret" not in result.output


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize("name", NAMES)
def test_a_launch_script_hands_its_recipe_and_options_to_limner(tmp_path, name, host):
    assert echoed(tmp_path, "limner", RECIPES / name / f"{host}.sh", "--run", "a b") == [
        *("train", str(RECIPES / name / "recipe.yaml"), "--host", host, "--run", "a b")
    ]


def echoed(folder, program, script, *arguments):
    """The arguments with which a script runs a program."""
    (folder / program).write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (folder / program).chmod(0o755)
    env = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run([script, *arguments], env=env, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_judge_is_served_on_loopback_with_room_for_two_pictures(tmp_path):
    words = echoed(tmp_path, "vllm", RECIPES / "judge.sh")
    assert (words[:2], value(words, "--host")) == (["serve", "Qwen/Qwen3.8-27B"], "127.0.0.1")
    assert json.loads(value(words, "--limit-mm-per-prompt"))["image"] == 2


def test_a_dry_run_needs_no_host_no_model_and_no_torch(tmp_path):
    hidden = "import sys; sys.modules.update(dict.fromkeys('torch transformers ray openrlhf slime trl verl'.split()))"
    code = f"{hidden}; from limner_plugin.cli import main; main()"
    command = [sys.executable, "-c", code, "train", "qwen3.8-27b", "--host", "slime", "--steps", "7", "--dry-run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert value(shlex.split(done.stdout), "--num-rollout") == "7" and not any(tmp_path.iterdir())


def test_rays_own_init_hands_the_rewards_address_to_every_worker(tmp_path):
    import ray

    class Stop(Exception):
        """Raised before Ray looks for a cluster or starts one."""

    plan = make_plan("qwen3.8-27b", "slime", [], tmp_path, None, None)
    env, config = ray_environment(plan, {"LIMNER_URL": "here"}), ray.job_config.JobConfig()
    assert env["RAY_ADDRESS"] == "auto"
    with (
        mock.patch.dict(os.environ, env),
        mock.patch("ray._private.services.canonicalize_bootstrap_address", side_effect=Stop),
        pytest.raises(Stop),
    ):
        ray.init(job_config=config, runtime_env={"env_vars": {"NCCL_DEBUG": "WARN"}}, configure_logging=False)
    assert config.runtime_env["env_vars"] == {"LIMNER_URL": "here", "NCCL_DEBUG": "WARN"}


def test_the_file_that_keeps_ray_from_the_cloud_metadata_lasts_one_launch_and_replaces_none(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    plan, file = make_plan("qwen3.5-4b", "verl", [], tmp_path, None, None), tmp_path / "ray_bootstrap_config.yaml"
    with no_cloud_lookup(plan):
        assert file.read_text() == "{}\n"
    assert not file.exists()
    file.write_text("max_workers: 2")
    with no_cloud_lookup(plan):
        pass
    assert file.read_text() == "max_workers: 2"


def test_a_ray_on_this_machine_is_handed_no_secret_to_log(tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    plan = make_plan("qwen3.5-4b", "verl", [], tmp_path, None, None)
    handed = str(ray_environment(plan, {"LIMNER_URL": "here", "LIMNER_TOKEN": "sesame", "WANDB_API_KEY": "sesame"}))
    assert "here" in handed and "sesame" not in handed
