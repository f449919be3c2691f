"""The parts of the families whose games have a model: rules files and Gambit's files."""
