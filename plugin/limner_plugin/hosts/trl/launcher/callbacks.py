"""What follows a TRL run step by step: progress, the stage's rules, and held-out probes."""

import math
import os
import time
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from transformers import PrinterCallback, ProgressCallback, TrainerCallback
from trl.data_utils import prepare_multimodal_messages

from limner import Config, Pipeline, Scorer
from limner_plugin.client import Client
from limner_plugin.curriculum import history
from limner_plugin.curriculum.rules import Rules, Step, ending
from limner_plugin.generation import generate
from limner_plugin.hosts.launcher.rows import load_dataset
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.trl import Reward
from limner_plugin.hosts.trl.episodes import EpisodeTrainer


class RememberedReward(Reward):
    """Keeps the latest batch's rewards, since TRL logs no deviation within groups."""

    latest: tuple[float | None, ...] = ()

    def __call__(self, *arguments: Any, **keywords: Any) -> list[float | None]:
        rewards = super().__call__(*arguments, **keywords)
        self.latest = tuple(rewards)
        return rewards

    def summary(self, group: int) -> Step | None:
        return Step.of(self.latest[start : start + group] for start in range(0, len(self.latest), group))


class Prober:
    """The mean reward of greedy answers to a fixed few prompts that are never trained on."""

    def __init__(self, trainer: Any, dataset: Path, rules: Rules, folder: Path) -> None:
        self._trainer = trainer
        rows = load_dataset(dataset)
        count = min(rules.probe_prompts, len(rows))
        self._rows = [rows[index * len(rows) // count] for index in range(count)]
        # A log of their own keeps probes out of the training curves.
        config = os.environ.get("LIMNER_CONFIG")
        self._scorer: Scorer = (
            Pipeline(Config.load(config), folder / "probes") if config else Client(os.environ["LIMNER_URL"])
        )

    def __call__(self, step: int) -> float | None:
        # In a run log that is shared with training, probes make the evaluation curve.
        shared = {"step": step, "name": "probe", "purpose": "eval" if isinstance(self._scorer, Client) else "train"}
        samples = [
            sample_of({**answer, "prompt": row["prompt"], "label": row["label"], **shared})
            for row, answer in zip(self._rows, self._answers(), strict=True)
        ]
        rewards = [score.reward for score in self._scorer.score_sync(samples)]
        # A mean over other prompts than last time could pass for a regression.
        return None if None in rewards else fmean(reward or 0.0 for reward in rewards)

    def _answers(self) -> list[dict[str, Any]]:
        """For each row, the fields of its `Sample` that the policy gives."""
        self._trainer.model.eval()
        try:
            return self._greedy_answers()
        finally:
            self._trainer.model.train()

    def _greedy_answers(self) -> list[dict[str, Any]]:
        trainer, processor = self._trainer, self._trainer.processing_class
        vision = hasattr(processor, "image_processor")
        chats = [
            prepare_multimodal_messages(row["prompt"], images=row.get("images")) if vision else row["prompt"]
            for row in self._rows
        ]
        if isinstance(trainer, EpisodeTrainer):
            labels = [row["label"] for row in self._rows]
            return [rollout.last_turn or {} for rollout in trainer.play_greedily(chats, labels)]
        texts = processor.apply_chat_template(
            chats, add_generation_prompt=True, tokenize=False, **trainer.chat_template_kwargs
        )
        images = [row.get("images") or () for row in self._rows]
        greedy = {"do_sample": False, "max_new_tokens": trainer.max_completion_length}
        return [{"completion": reply.text} for reply in generate(trainer.model, processor, texts, images, greedy)]


class ProgressLine(TrainerCallback):  # type: ignore[misc]
    """Prints a line for each logged step, with the time that is left."""

    updates = 1
    """In each step."""
    _began = (0, 0.0)

    def replace_progress_bar(self, trainer: Any) -> None:
        for callback in (PrinterCallback, ProgressCallback):
            trainer.remove_callback(callback)
        trainer.add_callback(self)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = (state.global_step // self.updates, time.monotonic())

    def on_log(self, args: Any, state: Any, control: Any, *, logs: dict[str, Any], **_: Any) -> None:
        if "loss" in logs:
            self.show(state, f"loss {logs['loss']:.3f}")

    def show(self, state: Any, figures: str) -> None:
        step, steps = state.global_step // self.updates, state.max_steps // self.updates
        pace = (time.monotonic() - self._began[1]) / (step - self._began[0])
        left = timedelta(seconds=round(pace * (steps - step)))
        print(f"step {step}/{steps}: {figures}, {pace:.1f} s a step, {left} left", flush=True)


class StepMonitor(ProgressLine):
    """Records each step, takes probes, and stops the trainer when one of the stage's rules holds."""

    def __init__(self, folder: Path, reward: RememberedReward, rules: Rules | None, prober: Prober | None) -> None:
        self.updates = reward.updates
        self._folder = folder
        self._reward = reward
        self._rules = rules
        self._prober = prober

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        history.rewind(self._folder, state.global_step // self.updates or -1)
        if not state.global_step:
            self._probe(0)
        super().on_train_begin(args, state, control)

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, *, model: Any, **_: Any) -> None:
        """With no spread there is nothing to learn, yet momentum would still move the weights."""
        step = self._reward.summary(args.num_generations)
        # fp16's loss scaler insists on gradients, and a KL term gives real ones.
        if not (step and step.spread) and not (args.fp16 or args.beta):
            model.zero_grad(set_to_none=True)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_log = state.global_step % self.updates == 0

    def on_log(self, args: Any, state: Any, control: Any, *, logs: dict[str, Any], **_: Any) -> None:
        """Runs before the step's checkpoint is saved, so the history never lags behind a checkpoint."""
        if "loss" not in logs:
            return
        number, step = state.global_step // self.updates, self._reward.summary(args.num_generations)
        figures = {key: value for key, value in logs.items() if isinstance(value, float) and math.isfinite(value)}
        summary = {"reward_mean": step and step.mean, "group_reward_std_mean": step and step.spread}
        history.append(self._folder / history.METRICS, **({"step": number} | summary | figures))
        self.show(state, f"reward {step.mean:.3f}, spread {step.spread:.3f}" if step else "no sample was scored")
        if self._rules:
            spent = state.global_step >= args.max_steps
            if self._prober and (spent or number % self._rules.probe_every == 0):
                self._probe(number)
            if ending(self._rules, *history.from_metrics(self._folder, number), spent=spent):
                control.should_save = control.should_training_stop = True

    def _probe(self, step: int) -> None:
        if self._prober and (mean := self._prober(step)) is not None:
            history.append(self._folder / history.PROBES, step=step, reward_mean=mean)
            print(f"held-out reward after step {step}: {mean:.3f}", flush=True)
