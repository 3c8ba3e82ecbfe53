"""A run as training data: its best samples for SFT, or pairs for DPO."""
