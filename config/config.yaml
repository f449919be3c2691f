# yaml-language-server: $schema=schema.json
# Change a number, run the build again, and only what depends on it is redone.
title: Three Riddler games
seed: 0
trials: 10_000_000

introduction: |
  These three puzzles appeared in The Riddler, a column at FiveThirtyEight, and each has a published
  write-up. Here each is solved in exact fractions, checked by separate code and played in simulation.
  The write-ups' own numbers are judged at the end of each section.

games:
  frustration:
    family: matching
    ranks: 13
    copies: 4
    title: Frustration solitaire
    credit: From The Riddler (FiveThirtyEight) of 30 December 2016.
    claims:
      - {quantity: win_probability, published: 0.01623, source: &doomed “A Doomed Solitaire and Baby Poker”}
      - {quantity: independence_estimate, published: 0.0156, source: *doomed}
      - {quantity: win_probability, published: 0.0166, trials: 500_000, source: *doomed}
    notes: |
      The write-up gives its simulation no error bar. An honest simulation lands about two standard errors
      or more from the truth once in twenty runs, so a test at the 95% level would often reject a correct answer.

  baby-poker:
    family: poker
    hands: 6
    title: Baby poker
    credit: From The Riddler (FiveThirtyEight) of 30 December 2016, where the stakes are in dollars.
    # A strategy lists one chance for each hand. Edit or remove these two if you change `hands`.
    claims:
      - {quantity: value, published: 5/54, source: *doomed}
      - {quantity: value, published: 0.093, source: *doomed}
      - {quantity: payoff_matrix_value, published: 0.0926, source: *doomed}
      - {player: A, bet: [2/3, 0, 0, 0, 1, 1], source: *doomed}
      - {player: B, call: [0, 1/3, 1/3, 1, 1, 1], source: *doomed}
      - {quantity: unique_b, published: true, source: *doomed}
    notes: |
      The write-up says "call" for A's check and "raise" for A's bet. Its linear program assumes that A always
      bets the best roll and that B calls by a threshold. The solution here assumes neither.

  riddler-solitaire:
    family: stopping
    cards: 1..10
    jokers: 1
    title: Riddler solitaire
    credit: From The Riddler (FiveThirtyEight) of June 2021.
    claims:
      - {quantity: best_unit_value, published: 30/11, source: &ding David Ding’s write-up of 27 June 2021}
      - {quantity: best_fixed_value, published: 15, source: *ding}
      - {quantity: relaxed_value, published: 15.125, source: *ding}
      - {quantity: line_slope, published: 0.01587, source: *ding}
      - {quantity: line_intercept, published: 0.0556, source: *ding}
      - {threshold: 28, source: *ding}
      - {quantity: value, published: 15.45, trials: 10_000_000, source: *ding}
      - {quantity: ordered_draws.5.28, published: 2400, source: *ding}
      - {quantity: orderings.5, published: 30204, source: *ding}
      - {quantity: value, published: 10709/693, source: *ding}
    notes: |
      The write-up credits the mean value of a card to the central limit theorem, where linearity of
      expectation is the reason. It takes $p(s)$ to be linear, leaves the mean overshoot unknown, and does
      not show that its threshold beats every other kind of strategy.
