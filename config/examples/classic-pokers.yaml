# yaml-language-server: $schema=../schema.json
# Build with: ./run snakemake --cores 8 --configfile config/examples/classic-pokers.yaml
title: Classic small pokers
trials: 1_000_000

games:
  kuhn:
    family: poker
    title: Kuhn poker
    credit: H. W. Kuhn, 1950.
    hands: 3
    deal: cards              # one deck, so the two cards differ
    bet_after_check: true    # B may bet when A checks
    claims:
      - {quantity: value, published: -1/18, source: the textbooks}
      # One chance for each hand. `call` holds wherever the player can call.
      - {player: A, bet: [1/3, 0, 1], call: [0, 2/3, 1], source: the textbooks}
      - {player: B, bet: [0, 0, 1], call: [0, 0, 1], source: a cautious player}

  stripped-down:
    family: poker
    title: Stripped-down poker
    credit: Reiley, Urbancic and Walker, 2008.
    weights_a: [1, 0, 1]     # A holds the worst hand or the best
    weights_b: [0, 1, 0]     # B always holds the middle one
    may_check: false         # A must bet or fold

  one-card:
    family: poker
    title: One-card poker
    hands: 13
    deal: cards
    bet_after_check: true

  two-sizes:
    family: poker
    title: Two bet sizes and a raise
    hands: 5
    bets: [1, 2]
    bet_after_check: true
    raises: 1

  von-neumann:
    family: poker
    title: Von Neumann’s poker, with a thousand hands
    hands: 1000
    bets: 2
    notes: |
      The continuous game is worth $1/9$. With a thousand hands the value is $<< value | decimal >>$.
