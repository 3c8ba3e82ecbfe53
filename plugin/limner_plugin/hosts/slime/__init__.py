"""slime. `reward` is enough to train; the other two hooks leave out unscored samples fully, and add logs."""

from limner_plugin.hosts.slime.hooks import log_rollout, post_process, reward

__all__ = ["log_rollout", "post_process", "reward"]
