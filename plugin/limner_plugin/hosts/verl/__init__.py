"""verl. `compute_score` is a plain reward function; `manager.RewardManager` also learns the group and the step."""

from limner_plugin.hosts.verl.scoring import compute_score

__all__ = ["compute_score"]
