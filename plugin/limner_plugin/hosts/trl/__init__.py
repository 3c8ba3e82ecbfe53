"""TRL. `Reward` is a reward function for its `GRPOTrainer`."""

from limner_plugin.hosts.trl.adapter import Reward, reward

__all__ = ["Reward", "reward"]
