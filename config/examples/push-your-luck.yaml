# yaml-language-server: $schema=../schema.json
# Build with: ./run snakemake --cores 8 --configfile config/examples/push-your-luck.yaml
title: Push your luck
trials: 1_000_000

games:
  two-jokers:
    family: stopping
    title: Riddler solitaire with two jokers
    cards: 1..10
    jokers: 2
    claims:
      - {threshold: 28, source: the one-joker game}
      - {draws: 5, source: the one-joker game}

  pig:
    family: stopping
    title: One turn of Pig
    cards: 2..6              # the joker is the 1 on the die
    replace: true
    claims:
      - {threshold: 20, source: the “hold at 20” rule}

  red-black:
    family: stopping
    title: Red and black
    credit: The value is OEIS A108883 over A108884.
    cards: {1: 26, -1: 26}   # value: count
    jokers: 0

  penalties:
    family: stopping
    title: Penalty cards
    cards: [-6, -2, 1, 3, 4, 7, 9]
