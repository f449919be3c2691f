"""Reading a config: text to a validated book of games."""
