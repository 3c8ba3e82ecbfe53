"""Launching OpenRLHF."""
