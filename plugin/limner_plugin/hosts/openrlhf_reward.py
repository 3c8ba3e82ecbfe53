"""The file for OpenRLHF's `--reward.remote_url`. The host runs it outside `sys.modules`, so it only re-exports."""

from limner_plugin.hosts.openrlhf.text_reward import reward_func

__all__ = ["reward_func"]
