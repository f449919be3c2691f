"""A simulation, `play()`, as a model. docs/methods.md explains how its states are found and checked."""
