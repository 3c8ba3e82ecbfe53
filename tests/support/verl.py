"""verl's own config, dataset, agent loop, reward worker and replay buffer, in one process on a CPU."""

import asyncio
import importlib.util
import uuid
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest

needs_verl = pytest.mark.skipif(not importlib.util.find_spec("verl"), reason="verl is not installed")


def verl_config(overrides):
    """What verl's command line makes of the overrides, after its own checks. An unknown key raises."""
    from hydra import compose, initialize_config_module
    from verl.trainer.ppo.utils import need_critic, need_reference_policy
    from verl.utils.config import validate_config

    with initialize_config_module("verl.trainer.config", version_base=None):
        config = compose("ppo_trainer", list(map(str, overrides)))
    validate_config(config, need_reference_policy(config), need_critic(config))
    return config


class Store:
    """Stands in for TransferQueue's storage, which runs as Ray actors."""

    def __init__(self, monkeypatch):
        self.tags, self.fields = defaultdict(dict), {}
        for name in (
            "init",
            "kv_list",
            "kv_clear",
            "kv_batch_put",
            "kv_batch_get",
            "async_kv_put",
            "async_kv_batch_put",
        ):
            monkeypatch.setattr(f"transfer_queue.{name}", getattr(self, name))

    def init(self):
        pass

    def kv_list(self):
        return {
            partition: {key: dict(tag) for key, tag in tags.copy().items()} for partition, tags in self.tags.items()
        }

    def kv_clear(self, keys, partition_id):
        for key in keys:
            del self.tags[partition_id][key]

    def kv_batch_put(self, keys, partition_id, tags, fields=None):
        for index, key in enumerate(keys):
            self.fields[key] = None if fields is None else {name: fields[name][index] for name in fields.keys()}  # noqa: SIM118
            self.tags[partition_id][key] = self.tags[partition_id].get(key, {}) | tags[index]

    def kv_batch_get(self, keys, partition_id, select_fields):
        return {name: [self.fields[key][name] for key in keys] for name in select_fields}

    async def async_kv_put(self, key, partition_id, tag):
        self.kv_batch_put([key], partition_id, [tag])

    async def async_kv_batch_put(self, **arguments):
        self.kv_batch_put(**arguments)


class Verl:
    """The default trainer's rollout. `generate(prompt_ids, images)` stands in for vLLM, and returns token ids."""

    def __init__(self, config, generate):
        from verl.trainer.ppo.v1 import PPOTrainerSync

        self.config, self._generate = config, generate
        self.buffer = PPOTrainerSync._build_replay_buffer(self._trainer(PPOTrainerSync))
        self.buffer.poll_interval = 0.02
        self._workers = None

    def _trainer(self, kind):
        trainer = kind.__new__(kind)
        trainer.config, trainer.trainer_mode = self.config, self.config.trainer.v1.trainer_mode
        return trainer

    async def generate(self, prompt_ids, image_data=None, **_):
        from verl.workers.rollout.replica import TokenOutput

        return TokenOutput(token_ids=await self._generate(prompt_ids, image_data), stop_reason="completed")

    def step(self, number, validate=False):
        """The fields of each sample that would be trained on, and the metrics that verl would log."""
        return asyncio.run(self._step(number, validate))

    async def _step(self, number, validate):
        import transfer_queue
        from verl.experimental.reward_loop.reward_loop import RewardLoopWorker
        from verl.trainer.ppo.utils import create_rl_dataset
        from verl.trainer.ppo.v1 import AgentLoopWorkerTQ
        from verl.utils import tensordict_utils
        from verl.utils.dataset.rl_dataset import collate_fn

        reward = RewardLoopWorker(self.config)
        handle = SimpleNamespace(compute_score=SimpleNamespace(remote=reward.compute_score))
        worker = AgentLoopWorkerTQ.__ray_actor_class__(self.config, self, None, [handle])
        data = self.config.data
        dataset = create_rl_dataset(
            data.val_files if validate else data.train_files, data, worker.tokenizer, worker.processor
        )
        rows = collate_fn([dataset[index] for index in range(data.train_batch_size)])
        rows["uid"] = np.array([str(uuid.uuid4()) for _ in rows["raw_prompt"]], dtype=object)
        batch, partition = tensordict_utils.get_tensordict(rows), "val" if validate else "train"
        tensordict_utils.assign_non_tensor_data(batch, "global_steps", number)
        if validate:
            tensordict_utils.assign_non_tensor_data(batch, "validate", True)
        tags = [{"is_prompt": True, "status": "pending", "global_steps": number} for _ in rows["uid"]]
        transfer_queue.kv_batch_put(keys=list(rows["uid"]), partition_id=partition, tags=tags)
        await worker.generate_sequences(batch)
        await asyncio.gather(*worker.background_tasks)
        chosen, metrics = self.buffer.sample(global_steps=number, partition_id=partition, batch_size=len(tags))
        names = ["uid", "rm_scores", "response_mask", "responses", "input_ids", "position_ids", "multi_modal_inputs"]
        keys = sorted(chosen.keys, key=lambda key: (list(rows["uid"]).index(key.partition("_")[0]), key))
        stored = transfer_queue.kv_batch_get(keys=keys, partition_id=partition, select_fields=names)
        return [SimpleNamespace(**{name: stored[name][index] for name in names}) for index in range(len(keys))], metrics


def advantages(samples):
    """Each sample's GRPO advantage, by verl's own code and default settings."""
    import torch
    from verl.trainer.ppo.core_algos import compute_grpo_outcome_advantage

    rewards = torch.stack([sample.rm_scores.sum() for sample in samples])[:, None]
    groups = np.array([sample.uid for sample in samples])
    return compute_grpo_outcome_advantage(rewards, torch.ones_like(rewards), groups)[0].flatten().tolist()
