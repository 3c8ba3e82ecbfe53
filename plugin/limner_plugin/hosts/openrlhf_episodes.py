"""The file for OpenRLHF's `--train.agent_func_path` in a run of episodes. Like `openrlhf_agent.py`, it re-exports."""

from limner_plugin.hosts.openrlhf.episodes import EpisodeExecutor as AgentExecutor

__all__ = ["AgentExecutor"]
