# Games of several players, with nothing hidden. docs/players.md is the reference.
# A rules file is code and runs with your rights, so read one before you run it.
title: Two games against an opponent
trials: 100_000

games:
  pig:
    family: custom
    title: Pig
    rules: rules/pig.py
    players: [A, B]              # turns on `player(state)`
    parameters: {target: 25}
    claims: [{player: B, strategy: hold_at_ten}]

  morra:
    family: custom
    title: Morra
    rules: rules/morra.py        # `player` returns both names, so they choose at once
    players: [Odd, Even]
    parameters: {fingers: 2}
