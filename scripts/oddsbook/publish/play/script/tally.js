// Keeps the scores of finished games, and plays many at once.

import { Game } from "./game.js";

const MOST_MOVES = 50_000_000;
const MOVES_BETWEEN_PAUSES = 200_000;

/** A running mean and variance, by Welford's method. */
export class Tally {
  games = 0;
  mean = 0;
  squares = 0;

  add(score) {
    const gap = score - this.mean;
    this.games++;
    this.mean += gap / this.games;
    this.squares += gap * (score - this.mean);
  }

  get standardError() {
    return this.games > 1 ? Math.sqrt(this.squares / (this.games - 1) / this.games) : 0;
  }
}

/** Adds games of best play to the tally, and returns how many ended within the limit on moves. */
export async function playMany(data, seat, tally, count, showProgress) {
  let moves = 0;
  for (let finished = 0; finished < count; finished++) {
    const game = new Game(data, seat);
    while (!game.isOver) {
      game.make(game.pick());
      if (++moves > MOST_MOVES) return finished;
      if (moves % MOVES_BETWEEN_PAUSES === 0) {
        showProgress();
        await new Promise((resume) => setTimeout(resume));
      }
    }
    tally.add(game.result);
  }
  return count;
}
