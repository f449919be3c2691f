# yaml-language-server: $schema=../schema.json
# Build with: ./run snakemake --cores 8 --configfile config/examples/sweeps.yaml
title: Sweeps
trials: 0                    # skip the simulations

games:
  ranks:
    family: matching
    title: More and more ranks
    copies: 2
    sweep: {ranks: 2..40}    # drawn beside the limit, e^-copies

  hands:
    family: poker
    title: More hands, and three bet sizes
    sweep: {hands: 2..30, bets: [1/2, 1, 2]}   # beside von Neumann's continuous game

  jokers:
    family: stopping
    title: More jokers, and longer runs of cards
    sweep:                   # many values of both keys give a heat map
      jokers: 1..8
      cards: [1..4, 1..6, 1..8, 1..10, 1..12, 1..14]
