// Plays any game from its data, which data.py describes. It knows no rules.

/** The index of one weight, drawn in proportion to it. */
function drawn(weights) {
  let left = Math.random() * weights.reduce((sum, weight) => sum + weight, 0);
  let last = 0;
  for (let index = 0; index < weights.length; index++) {
    if (weights[index] > 0) {
      last = index;
      left -= weights[index];
      if (left < 0) break;
    }
  }
  return last;
}

/** One game, from one player's seat. */
export class Game {
  constructor(data, seat) {
    this.data = data;
    this.seat = seat;
    this.state = 0;
    this.totals = data.players.map(() => 0);
    this.deck = data.deck && [...data.deck];
  }

  get words() {
    return this.data.states[this.state][0];
  }

  get isOver() {
    return this.data.states[this.state].length === 1;
  }

  get menu() {
    return this.data.shared[this.data.states[this.state][1]];
  }

  /** What the seat is after: its total or, in a game that is won or lost, 1 for a win. */
  get result() {
    const total = this.totals[this.seat.player];
    return this.seat.wins === null ? total : Number(Math.abs(total - this.seat.wins) < 0.5);
  }

  /** What each player who chooses here can see, if that is not everything. */
  get sights() {
    return this.data.sights[this.state]?.map((place) => this.data.shared[place]);
  }

  /** What the seat has to decide now, or null. */
  get decision() {
    const place = this.seat.decisions[this.state];
    if (place === undefined) return null;
    const own = this.menu.choosers.findIndex(({ player }) => player === this.seat.player);
    const seen = this.sights?.[own] ?? this.words;
    return { choices: this.menu.choosers[own].choices, seen, ...this.data.shared[place] };
  }

  /** Whether the seat has a choice, or a roll of its own to make. */
  get isOwnTurn() {
    if (this.isOver) return false;
    const isRoll = this.data.states[this.state][3].length > 2;
    return Boolean(this.decision) || (isRoll && this.menu.mover === this.seat.player);
  }

  /** Whether a roll that is nobody's may lead to a choice of the seat's. A program's draws have no owner. */
  get isRollBeforeChoice() {
    if (this.isOver || this.data.hidden || this.menu.mover !== null || this.menu.choosers.length)
      return false;
    const [, ...targets] = this.data.states[this.state][3];
    return targets.length > 1 && targets.some((target) => target in this.seat.decisions);
  }

  /** Whether all that is left is a program's step from its last loop to its end, which draws nothing. */
  get isAllButOver() {
    if (this.isOver || this.menu.choosers.length || this.menu.first !== "draw") return false;
    const [, target, ...others] = this.data.states[this.state][3];
    return !others.length && !this.isNamedDraw && this.data.states[target].length === 1;
  }

  /** Whether luck alone moves next, and its outcomes have words. */
  get isNamedDraw() {
    if (this.isOver || this.menu.choosers.length) return false;
    return this.data.shared[this.data.states[this.state][3][0]].words.some(Boolean);
  }

  /** The move of best play, or the one in which only the seat's own choice differs from it. */
  pick(choice) {
    const best = drawn(this.data.shared[this.data.states[this.state][2]]);
    if (choice === undefined) return best;
    const { choosers } = this.menu;
    const wanted = choosers.map(({ player, picks }) => (player === this.seat.player ? choice : picks[best]));
    return choosers[0].picks.findIndex((_, move) =>
      choosers.every(({ picks }, at) => picks[move] === wanted[at]),
    );
  }

  /** Makes that move. Returns the words for its outcome, and what it paid the seat. */
  make(move) {
    const outcomes = this.data.states[this.state][3 + move];
    const lottery = this.data.shared[outcomes[0]];
    const outcome = drawn(this.deck ?? lottery.chances);
    if (this.deck) this.deck[outcome]--;
    this.state = outcomes[1 + outcome];
    for (let player = 0; player < this.totals.length; player++) {
      const reward = lottery.rewards[player][outcome];
      const total = this.totals[player] + reward;
      // In floats, 0.1 + 0.2 − 0.3 is not 0.
      this.totals[player] = Math.abs(total) < 1e-12 * Math.abs(reward) ? 0 : total;
    }
    return { outcome: lottery.words[outcome], reward: lottery.rewards[this.seat.player][outcome] };
  }

  /** Makes one move, by best play unless the seat gives a choice. Returns what happened. */
  step(choice) {
    const { menu, sights } = this;
    const move = this.pick(choice);
    const made = this.make(move);
    // Between a choice and the draw that it brings, a program's state holds only its own variables.
    const after = menu.choosers.length && this.isNamedDraw ? "" : this.words;
    if (this.isAllButOver) this.make(0);
    return { menu, sights, move, ...made, after, isLast: this.isOver };
  }
}
