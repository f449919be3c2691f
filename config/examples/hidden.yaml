# Games with secrets. docs/players.md and docs/gambit.md are the reference.
# A rules file is code and runs with your rights, so read one before you run it.
title: Two games of bluff
trials: 1_000_000

games:
  bluff:
    family: gambit
    title: A one-card bluff
    file: rules/bluff.efg        # a game tree in Gambit's format
    meaning: What Ann wins on average

  leduc:
    family: custom
    title: Leduc poker
    rules: rules/leduc.py        # its `sees` says what each player can see
    players: [A, B]
    meaning: What A wins on average
    claims:
      - {quantity: value, published: -0.085606424078, source: OpenSpiel's linear program}
      - {player: B, strategy: always_call}
