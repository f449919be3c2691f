# yaml-language-server: $schema=schema.json
# Change a number, run the build again, and only what depends on it is redone.
title: Three Riddler games
seed: 0
trials: 10_000_000

introduction: |
  The puzzles come from The Riddler, a column at FiveThirtyEight. Here they are solved in exact
  fractions and checked by separate code, so that every number can be traced to its proof.

# Who published what. `about: {}` ties a claim to its family's default rules, which are those of
# the original puzzle. When you change the game, such a claim is set aside.
x-write-ups:
  - &doomed {source: “A Doomed Solitaire and Baby Poker”, about: {}}
  - &ding {source: David Ding’s write-up of 27 June 2021, about: {}}

games:
  frustration:
    family: matching
    ranks: 13
    copies: 4
    title: Frustration solitaire
    credit: After The Riddler (FiveThirtyEight) of 30 December 2016.
    claims:
      - {quantity: win_probability, published: 0.01623, <<: *doomed}
      - {quantity: independence_estimate, published: 0.0156, <<: *doomed}
      - {quantity: win_probability, published: 0.0166, trials: 500_000, <<: *doomed}
    notes: |
      The write-up of the original puzzle gives its simulation no error bar. An honest simulation lands
      about two standard errors or more from the truth once in twenty runs, so a test at the 95% level
      would often reject a correct answer.

  baby-poker:
    family: poker
    hands: 6
    title: Baby poker
    credit: After The Riddler (FiveThirtyEight) of 30 December 2016, where the stakes are in dollars.
    formula: {parameter: bets, between: [0, 10], if_possible: true}
    claims:
      - {quantity: value, published: 5/54, <<: *doomed}
      - {quantity: value, published: 0.093, <<: *doomed}
      - {quantity: payoff_matrix_value, published: 0.0926, <<: *doomed}
      - {player: A, bet: [2/3, 0, 0, 0, 1, 1], <<: *doomed}
      - {player: B, call: [0, 1/3, 1/3, 1, 1, 1], <<: *doomed}
    notes: |
      The write-up of the original puzzle says "call" for A's check and "raise" for A's bet. Its linear
      program assumes that A always bets the best roll and that B calls by a threshold. The solution here
      assumes neither.

  riddler-solitaire:
    family: stopping
    cards: 1..10
    jokers: 1
    title: Riddler solitaire
    credit: After The Riddler (FiveThirtyEight) of June 2021.
    claims:
      - {quantity: best_unit_value, published: 30/11, <<: *ding}
      - {quantity: best_fixed_value, published: 15, <<: *ding}
      - {quantity: relaxed_value, published: 15.125, <<: *ding}
      - {quantity: line_slope, published: 0.01587, <<: *ding}
      - {quantity: line_intercept, published: 0.0556, <<: *ding}
      - {threshold: 28, <<: *ding}
      - {quantity: value, published: 15.45, trials: 10_000_000, <<: *ding}
      - {quantity: ordered_draws.5.28, published: 2400, <<: *ding}
      - {quantity: orderings.5, published: 30204, <<: *ding}
      - {quantity: value, published: 10709/693, <<: *ding}
    notes: |
      The write-up of the original puzzle credits the mean value of a card to the central limit theorem,
      where linearity of expectation is the reason. It takes $p(s)$ to be linear, leaves the mean
      overshoot unknown, and does not show that its threshold beats every other kind of strategy.
