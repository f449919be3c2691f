"""Whatever yields a model: rules files and Gambit's files. The only place that runs a user's rules."""
