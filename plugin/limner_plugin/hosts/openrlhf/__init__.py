"""OpenRLHF. It loads rewards by file path: those two files are `openrlhf_agent.py` and `openrlhf_reward.py`, above."""
