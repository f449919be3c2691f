# Games at the edges, where the prose has to change.
title: 'Ante $1, raise $2 & 50% off_suit #3 <b>x</b> \input{y} {{7*7}}'
authors: [Zoë Ångström-Ωμέγα, Жюль «the 2nd»]
date: "1. *May* -- 2026 'q' \"d\" ~a^b @c"
trials: 2000
introduction: |
  A raw <script>alert(1)</script> and \input{y} stay text, and `<< code >>` cites nothing.
  It costs $<< favours-b.value | decimal >> or $5. A [bad link](javascript:alert(1)), and a [good one](https://example.org).

  ::: box
  # A heading
  - a list^[And a footnote.] with αβγ and Привет
  - $\sqrt{<< rare.mean_matches >>} + \boxed{x}$

  | a | b |
  |---|---|
  | 1 | 2 |
games:
  unwinnable:
    family: matching
    ranks: 1
    title: 'Ante $1, raise $2 & 50% off_suit #3 <b>x</b> \input{y} {{7*7}}'
    credit: '= Épreuve | ελληνικά | кириллица | *not bold* | $x$ | 1. ::: [a](b) // c'
    claims:
      - {quantity: games_per_win, published: 3, source: '=SUM(A1) | $5 & #1'}
      - {quantity: match_distribution.9, published: 0.5}
  one-card: {family: matching, ranks: 1, copies: 1}
  sure-win: {family: matching, copies: [0, 3], chant: 1, jokers: 1}
  one-call: {family: matching, ranks: 3, copies: 2, deal: 1}
  rare:
    family: matching
    ranks: 2
    copies: 700
    title: Жребий και τύχη
    claims: [{quantity: win_probability, published: 0.01, trials: 100}]
  one-hand: {family: poker, hands: 1}
  never-folds:
    family: poker
    may_check: false
    bets: 1/100
    claims: [{player: A, bet: [1, 0], about: {hands: 2}}]
  favours-b: {family: poker, hands: 3, deal: cards, bet_after_check: true, trials: 1}
  no-ante: {family: poker, hands: 2, ante: 0, trials: 0}
  lopsided: {family: poker, weights: [1, 1000000000, 3], bets: 1000001/1000003}
  b-never-acts: {family: poker, weights_a: [1, 0], weights_b: [0, 1], may_check: false}
  bushy: {family: poker, hands: 3, bets: 1..10, raises: 1, claims: [{player: A, check: 1}]}
  no-joker: {family: stopping, sweep: {jokers: [0, 1, 2]}, cards: 1..3, jokers: 0}
  one-of-each: {family: stopping, cards: 5, sweep: {jokers: 1}}
  all-losers: {family: stopping, cards: [-1, -2]}
  all-zero: {family: stopping, cards: {0: 2}, sweep: {replace: [true, false]}}
  halves: {family: stopping, cards: {1/2: 2, 1/3: 1, 0: 1}, jokers: 4}
  harmless-penalty: {family: stopping, cards: [-1, 10, 20]}
  tied:
    family: custom
    goal: min
    source: |
      """Walk or ride: <b>both</b> cost $1 & 50%.

      - first item
      - second item
      """
      def start():
          return "=home"
      def moves(state):
          # \end{verbatim} ```
          return {"walk | run": [(1, "$end$", 1)], "@ride": [(1, "$end$", 1)]} if state == "=home" else {}
  over:
    family: custom
    source: |
      def start(): return 0
      def moves(state): return {}
