# One small game of each kind that the page can play.
trials: 0
games:
  solitaire: {family: matching, ranks: 3, copies: 2, jokers: 1}
  kuhn: {family: poker, hands: 3, deal: cards, bet_after_check: true}
  pile: {family: stopping, cards: [-1, 2, 3, 3]}
  die: {family: stopping, cards: [0, 2, 4], replace: true}
  too-large: {family: poker, hands: 78}
  markup:
    family: custom
    source: |
      def start():
          return "</script><img src=x onerror=alert(1)>"
      def moves(state):
          if state == "end":
              return {}
          return {"<b>bold</b>": [(1, "end", 1)], "meek & mild": [(1, "end", Fraction(2, 3))]}
  chain:
    family: custom
    source: |
      def start():
          return 0
      def moves(heads):
          return {"flip": [(Fraction(1, 2), heads + 1, 1), (Fraction(1, 2), 0, 1)]} if heads < 2 else {}
  endless:
    family: custom
    ask: {weather: {long_run: sky}}
    headline: weather.sun
    source: |
      def start():
          return "sun"
      def moves(today):
          return {"next day": [(Fraction(1, 3), "sun", 0), (Fraction(2, 3), "rain", 0)]}
      def sky(today):
          return today
  secret:
    family: custom
    players: [Hider, Seeker]
    source: |
      def start():
          return None, None
      def player(state):
          return "Seeker" if state[0] else "Hider"
      def sees(state, player):
          return "two closed fists"
      def moves(state):
          coin, guess = state
          if not coin:
              return {hand: [(1, (hand, None), 0)] for hand in ("left", "right")}
          prize = {"left": -1, "right": -2}[coin]
          return {} if guess else {hand: [(1, (coin, hand), prize if hand == coin else 0)] for hand in ("left", "right")}
  race:
    family: custom
    players: [A, B]
    source: |
      def start():
          return "A"
      def player(turn):
          return turn
      def moves(turn):
          if turn == "over":
              return {}
          other, prize = ("B", 1) if turn == "A" else ("A", -1)
          return {
              "aim": [(Fraction(1, 2), "over", prize), (Fraction(1, 2), other, 0)],
              "rush": [(Fraction(1, 2), "over", prize), (Fraction(1, 2), "over", -prize)],
          }
  at-once:
    family: custom
    players: [Odd, Even]
    source: |
      def start():
          return 2
      def player(rounds):
          return "Odd", "Even"
      def moves(rounds):
          pairs = [(a, b) for a in (1, 2) for b in (1, 2)] if rounds else []
          return {(a, b): [(1, rounds - 1, a + b if (a + b) % 2 else -a - b)] for a, b in pairs}
  three:
    family: custom
    players: [A, B, C]
    source: |
      def start():
          return 0
      def player(turn):
          return "ABC"[turn]
      def moves(turn):
          if turn == 3:
              return {}
          own = tuple(turn + 2 if seat == turn else 0 for seat in range(3))
          return {"take": [(Fraction(1, 2), 3, own), (Fraction(1, 2), turn + 1, own)], "share": [(1, turn + 1, (1, 1, 1))]}
  pig: {rules: ../config/examples/rules/pig.py, players: [A, B], parameters: {target: 7}}
  dice:
    family: custom
    players: [A, B]
    source: |
      """Each rolls a die of n sides, and may roll again. The higher face wins."""
      import random
      from oddsbook import decide
      def play(n=3):
          faces = ()
          for name in "AB":
              face = random.randint(1, n)
              if decide(["keep", "again"], player=name, face=face, before=faces) == "again":
                  face = random.randint(1, n)
              faces += (face,)
          return faces[0] > faces[1]
  sexes: {matrix: [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]}
  tie:
    family: custom
    source: |
      import random
      from oddsbook import decide
      def play():
          return decide(["heads", "tails"]) == random.choice(["heads", "tails"])
  bluff: {family: gambit, file: ../config/examples/rules/bluff.efg}
