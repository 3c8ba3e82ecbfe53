"""Metrics and alarms that follow a run step by step."""
