#!/bin/sh
# Prepares the data, checks the reward, starts its server and launches TRL. Takes the options of `limner train`.
exec limner train "$(dirname "$0")/recipe.yaml" --host trl "$@"
