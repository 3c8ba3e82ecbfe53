"""The names that OpenRLHF imports. It calls them only to pack samples, which the recipes do not."""
