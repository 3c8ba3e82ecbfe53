"""The number of this release. The package's metadata is built from it."""

VERSION = "0.4.0"
