# A two-page handout on three small games: oddsbook run config/examples/handout.yaml
post: posts/handout.md
games:
  dilemma:
    players: [Ann, Bob]
    matrix:
      Quiet: {Quiet: [-1, -1], Confess: [-3, 0]}
      Confess: {Quiet: [0, -3], Confess: [-2, -2]}
    claims:
      - profile: {Ann: Quiet, Bob: Quiet}
  evening:
    players: [Ann, Bob]
    matrix:
      Opera: {Opera: [3, 2], Football: [0, 0]}
      Football: {Opera: [0, 0], Football: [2, 3]}
  morra:
    players: [Odd, Even]
    matrix:
      One: {One: -2, Two: 3}
      Two: {One: 3, Two: -4}
