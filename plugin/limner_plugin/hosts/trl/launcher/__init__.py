"""Launching TRL, which is a library: the programs that train with it are here too."""
