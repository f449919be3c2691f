# yaml-language-server: $schema=../schema.json
title: Answers in terms of p and n
trials: 200_000

games:
  tennis:
    family: custom
    title: Holding serve
    rules: rules/tennis.py
    meaning: The chance that the server wins
    parameters: {p: 3/5}
    formula: {parameter: p, between: [0, 1], equals: 9/10}
    claims:
      - {formula: "p^4 (15 - 34p + 28p^2 - 8p^3) / (1 - 2p + 2p^2)"}
      - {formula: "p^4 (1 + 4(1 - p) + 10(1 - p)^2)", source: Leaving out deuce}
    notes: |
      To hold nine games in ten, a server must win << formula.roots.0 | percent >> of the points.

  first-basket:
    family: custom
    title: First basket wins
    credit: After The Riddler (FiveThirtyEight) of October 2020.
    rules: rules/first_basket.py
    meaning: The chance that LeBron wins
    parameters: {steal: 1/2}
    formula: {parameter: steal, between: [0, 1], equals: 1/2}
    claims:
      - {formula: (1 + 3*steal)/4, source: Josh Silverman}
    notes: |
      LeBron wins with the chance << formula >>, so the game is fair at << formula.roots.0 | fraction >>.

  heads-run:
    family: custom
    title: A run of heads
    rules: rules/heads_run.py
    meaning: The expected pot
    parameters: {p: 7/10}
    formula: {parameter: p, between: [0, 1], equals: 1}

  coupons:
    title: Collecting every face
    rules: rules/coupons.py
    meaning: The expected number of rolls
    parameters: {faces: 6}
    formula: {parameter: faces, over: 1..24}
    claims:
      - {formula: faces * harmonic(faces)}

  kuhn:
    family: poker
    title: Kuhn poker
    hands: 3
    deal: cards
    bet_after_check: true
    formula: {parameter: bets, between: [0, 3]}
    notes: |
      The bet that suits B best is:

      << formula.minimum.at | box >>
