"""The recipe `smolvlm-cpu` with its real model, cut to one step."""

from collections import defaultdict

from safetensors.torch import load_file

from limner import Pipeline, Sample, read_run
from limner_plugin.evaluation.evaluate import evaluate
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan
from limner_plugin.training.reward_config import save_config

COLOURS = ["red", "green", "blue", "yellow"]
SHORT = {"steps": 1, "prompts": 1, "samples": 8, "trl.args.per_device_train_batch_size": 8, "trl.train_layers": 4}
SHORT |= {"trl.warm_start.steps": 6, "trl.warm_start.batch_size": 4, "trl.warm_start.learning_rate": 1e-3}


def plan_of(run, settings):
    return make_plan("smolvlm-cpu", "trl", list(settings.items()), run, None, None)


def test_only_the_picture_tells_the_colour(tmp_path):
    seeing, blind = (plan_of(tmp_path, {"reward.tasks.patch.blank": blank}).jobs[0].config for blank in (False, True))
    task, colours = seeing.build("patch")[0], defaultdict(list)
    for row in [*task.prompts("train"), *task.prompts("eval")]:
        colours[row.user].append(row.label["colour"])
    assert len(colours) == 20 + 16 and all(each == COLOURS for each in colours.values())

    samples = [Sample(completion="Red", label=row.label) for row in task.prompts("train")[:4]]
    for config, pictures in ((seeing, 4), (blind, 1)):
        with Pipeline(config) as pipeline:
            scores = pipeline.score_sync(samples, pictures=True)
        assert [score.reward for score in scores] == [1, 0, 0, 0]
        assert len({score.png for score in scores}) == pictures


def test_a_step_of_episodes_moves_the_layer_that_only_pictures_pass(tmp_path, monkeypatch):
    from limner_plugin.hosts.trl.launcher import grpo, warm_start
    from limner_plugin.training import warm_start as supervised

    plan = plan_of(tmp_path, SHORT)
    job, host, data = plan.jobs[0], plan.host, prepare_data(plan)[""]
    save_config(job.config, tmp_path)
    monkeypatch.setattr("limner_plugin.hosts.scorers._scorers", {})
    monkeypatch.setenv("LIMNER_CONFIG", str(tmp_path / "reward.yaml"))
    monkeypatch.setenv("LIMNER_RUN", str(tmp_path))
    steps = supervised.write_examples(plan, data.prepared.train_rows)
    warm_start.main([*supervised.command(plan, steps)[3:], "--save_steps", "6"])
    supervised.export(plan)
    grpo.main(host.syntax.write(host.flags(job, data.inputs)))
    host.export(job)

    records = read_run(tmp_path)
    assert len(records) == 8 and any(any(record.earlier_pictures) for record in records)
    before, after = (load_file(tmp_path / folder / "model.safetensors") for folder in ("warm-start/model", "model"))
    moved = [name for name, weight in after.items() if not weight.equal(before[name])]
    assert moved == ["model.connector.modality_projection.proj.weight"]
    evaluate(str(tmp_path / "model"), job.config, Sampling(max_tokens=3), k=1, prompts=4, run=tmp_path / "after")
    played = sorted((record.sample for record in read_run(tmp_path / "after")), key=lambda sample: sample.name)
    assert [sample.label["seed"] for sample in played] == [f"barn {colour}" for colour in COLOURS]
    assert any(sample.earlier for sample in played)
