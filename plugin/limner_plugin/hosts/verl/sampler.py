"""verl's replay buffer, which runs in the trainer's process: it can stop the run, and add to the logged metrics."""

from typing import Any

import transfer_queue
from verl.trainer.ppo.v1.replay_buffer import ReplayBuffer

from limner import InputError, OutageError
from limner_plugin.hosts.metrics import means
from limner_plugin.hosts.verl.scoring import STOPPED


class Sampler(ReplayBuffer):  # type: ignore[misc]
    """For `trainer.v1.sampler.custom_sampler`. It raises before an update on a step in which a sample failed."""

    def __init__(self, trainer_mode: str, **options: Any) -> None:
        if trainer_mode != "sync":
            raise InputError(f"Limner's sampler needs trainer.v1.trainer_mode=sync, not {trainer_mode}")
        super().__init__(trainer_mode=trainer_mode, **options)

    def sample(self, global_steps: int, partition_id: str, batch_size: int) -> tuple[Any, dict[str, Any]]:
        batch, metrics = super().sample(global_steps=global_steps, partition_id=partition_id, batch_size=batch_size)
        stored = transfer_queue.kv_batch_get(keys=batch.keys, partition_id=partition_id, select_fields=["extra_fields"])
        rows = [getattr(each, "data", each).get("reward_extra_info", {}) for each in stored["extra_fields"]]
        own = means({name: value for name, value in row.items() if name.startswith("limner/")} for row in rows)
        return batch, metrics | own

    def _sync_metadata_from_transfer_queue(self) -> None:
        """verl calls this each time it looks for finished groups."""
        super()._sync_metadata_from_transfer_queue()
        if failed := sum(map(len, self.failure_keys.values())):
            raise OutageError(
                f"{failed} group(s) of this step failed, and nothing was learnt from it. "
                f'The cause is in the log above, after "{STOPPED}" or "Error in _run_prompt"'
            )
