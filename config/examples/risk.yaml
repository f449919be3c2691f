# yaml-language-server: $schema=../schema.json
# A post with a heat map. docs/posts.md is the reference.
post: posts/risk.md
trials: 1_000_000

games:
  risk:
    family: custom
    rules: rules/risk.py
    players: [Attacker, Defender]
    parameters: {attack: 10, defence: 10}
    meaning: The chance that the attack succeeds
    sweep: {attack: 1..12, defence: 1..10}
    claims:
      - {player: Defender, strategy: always_two}
      - {player: Defender, strategy: watch_the_second}
