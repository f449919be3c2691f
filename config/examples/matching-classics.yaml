# yaml-language-server: $schema=../schema.json
# Build with: ./run snakemake --cores 8 --configfile config/examples/matching-classics.yaml
title: Matching classics
trials: 1_000_000

games:
  hats:
    family: matching
    title: Nine hats
    credit: The problem of derangements. The distribution is OEIS A008290.
    ranks: 9
    copies: 1
    claims:
      - {quantity: win_probability, published: 0.3679}
      - {quantity: match_distribution.8, published: 0}   # an entry of a table

  sicilian:
    family: matching
    title: Sicilian solitaire
    credit: After Josh Silverman, “Sicilian solitaire”, 2023.
    ranks: 10
    chant: 3                 # one, two, three, one, two, three, ...

  mississippi:
    family: matching
    title: Deranging MISSISSIPPI
    credit: Mathematics Stack Exchange, question 3557228.
    copies: [1, 4, 4, 2]     # M, I, S, P
    chant: [1, 2, 3, 3, 2, 3, 3, 2, 4, 4, 2]

  treize:
    family: matching
    title: Thirteen cards, with two jokers
    jokers: 2                # they match nothing
    deal: 13                 # stop before the deck runs out
