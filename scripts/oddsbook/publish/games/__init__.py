"""The words, figures and tables of any game that has a model. They read no rules."""
