# yaml-language-server: $schema=../schema.json
# A post in your own words, around checked numbers. docs/posts.md is the reference.
post: posts/shut-the-box.md
trials: 1_000_000
figures:
  tiles: posts/tiles.py
macros:
  ShutRate: shut.value | percent(1)

games:
  shut:
    rules: rules/shut_the_box.py
    family: custom
    parameters: {tiles: 9}
    meaning: The chance to shut the box
    sweep: {tiles: 2..10}
    claims: [{strategy: fewest}, {strategy: most}, {strategy: lowest}]
