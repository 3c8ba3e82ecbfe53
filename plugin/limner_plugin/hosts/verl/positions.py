"""For `actor_rollout_ref.model.external_lib`. Without it, verl 0.9.1 crashes if a GPU's samples are all equally long.

That happens once every reply reaches the token limit. A model with a vision tower has four rows of positions for each
sample. Given equal lengths, torch joins the samples row after row, and verl reads them as if joined end to end.
"""

from typing import Any

from verl.utils.tensordict_utils import maybe_fix_3d_position_ids, nested_tensor_from_tensor_list
from verl.workers import engine_workers
from verl.workers.engine import base


def join_end_to_end(batch: Any) -> None:
    positions = batch.get("position_ids", None)
    is_nested = positions is not None and positions.dim() == 3 and positions.is_nested
    if is_nested and positions.offsets()[-1] == len(positions.values()):
        samples = positions.values().chunk(len(batch))
        batch["position_ids"] = nested_tensor_from_tensor_list(list(samples), ragged_idx=2)
    maybe_fix_3d_position_ids(batch)


engine_workers.maybe_fix_3d_position_ids = base.maybe_fix_3d_position_ids = join_end_to_end
