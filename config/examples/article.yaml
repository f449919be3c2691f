# yaml-language-server: $schema=../schema.json
# Your own words around computed numbers. docs/posts.md is the reference.
# Build with: ./run snakemake --cores 8 --configfile config/examples/article.yaml
title: How much is a bluff worth?
authors: Your name here
date: Draft
digits: 4
trials: 1_000_000

# Outside a game's own notes, a citation starts with the game's name.
introduction: |
  With a ten-sided die, the first player wins << ten-sided.value >> antes a game. Most of it comes from
  betting hands that expect to lose:

  << ten-sided.bluff_gain | box >>

games:
  ten-sided:
    family: poker
    title: Poker with a ten-sided die
    hands: 10
    bets: 2
    notes: |
      A checks in << endings.check | percent >> of games, and a called bet has a chance of << endings.bet, call | odds >>.
      Citations work inside maths too:

      $$v = << no_bluff_value | fraction >> + << bluff_gain | fraction >> = << value | fraction >>$$
