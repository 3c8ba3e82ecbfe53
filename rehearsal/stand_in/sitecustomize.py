"""Python runs this as it starts, so the stand-in reaches every process that has this folder on its path."""

from fake_gpu import install

install()
