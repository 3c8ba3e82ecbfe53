"""The file for OpenRLHF's `--train.agent_func_path`. The host runs it outside `sys.modules`, so it only re-exports."""

from limner_plugin.hosts.openrlhf.executor import AgentExecutor

__all__ = ["AgentExecutor"]
