// The controls of one game. Text reaches the page only as text nodes.

import { Game } from "./game.js";
import { playMany, Tally } from "./tally.js";
import { decimal, ending, hint, score, told, verdict } from "./wording.js";

const MOST_LINES = 200;
const MOST_MOVES_AT_ONCE = 1_000_000;

function node(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(text, action, className = "") {
  const made = node("button", className, text);
  made.type = "button";
  // The second click of a double click would land on whatever the first one brought up.
  made.addEventListener("click", (event) => event.detail === 2 || action());
  return made;
}

function scoreRow(label, text) {
  return node("div", "", node("dt", "", label), node("dd", "", text));
}

export class Panel {
  situation = node("p", "situation");
  moves = node("div", "moves");
  verdict = node("p", "verdict");
  record = node("ol", "record");
  scores = node("dl", "scores");

  constructor(data) {
    this.data = data;
    // Each seat keeps its game in progress, since a reader who could leave bad games would skew the score.
    this.tables = data.seats.map((seat) => ({ seat, own: new Tally(), best: new Tally() }));
    this.seatButtons = this.tables.map((table) =>
      button(`As ${data.players[table.seat.player]}`, () => this.sit(table)),
    );
  }

  mount(section) {
    const seats = this.data.players.length > 1 ? this.seatButtons : [];
    const again = button("Start again", () => this.startAgain(), "again");
    again.title = "Leaves this game, and clears your score";
    const counts = this.data.seats[0].value ? [1000, 1_000_000] : [];
    const many = counts.map((count) =>
      button(`Play ${decimal(count)} games`, () => this.playMany(count), "many"),
    );
    this.situation.setAttribute("aria-live", "polite");
    this.verdict.setAttribute("aria-live", "polite");
    this.record.setAttribute("aria-label", "The moves so far");
    this.record.tabIndex = 0;
    section.setAttribute("aria-label", "Play it");
    section.append(node("div", "seats", node("strong", "", "Play it"), ...seats));
    if (this.data.note) section.append(node("p", "unplayed", this.data.note));
    section.append(this.situation, this.moves, this.verdict, this.record, this.scores);
    section.append(node("div", "more", again, ...many));
    section.hidden = false;
    this.sit(this.tables[0]);
  }

  sit(table) {
    this.table = table;
    this.hasChoices = Object.keys(table.seat.decisions).length > 0;
    this.verdict.classList.toggle("expected", this.hasChoices);
    this.seatButtons.forEach((made, index) => {
      made.setAttribute("aria-pressed", this.tables[index] === table);
    });
    if (table.game) this.show("");
    else this.newGame();
  }

  newGame() {
    const game = new Game(this.data, this.table.seat);
    Object.assign(this.table, { game, events: [], hasMoved: false, isRevealed: false });
    this.show("");
  }

  startAgain() {
    this.table.own = new Tally();
    this.newGame();
  }

  /** Makes one move. Play then goes on until it is the reader's turn, or for at most so many more. */
  advance(choice, most) {
    const { game, events, own } = this.table;
    const { decision } = game;
    this.table.hasMoved ||= game.isOwnTurn || game.isRollBeforeChoice;
    events.push(game.step(choice));
    for (let made = 0; made < most && !game.isOver && !(this.hasChoices && game.isOwnTurn); made++) {
      // One click makes both a choice and the roll that it brings.
      if (game.isRollBeforeChoice && (made || !decision)) break;
      events.push(game.step());
      if (events.length > 2 * MOST_LINES) events.splice(0, MOST_LINES);
    }
    if (game.isOver) own.add(game.result);
    if (decision) this.show(verdict(decision, choice), Boolean(decision.losses[choice]));
    else
      this.show(
        game.isOver && this.hasChoices && !this.table.hasMoved ? "It was over before your turn came." : "",
      );
  }

  async playMany(count) {
    if (this.isBusy) return;
    this.isBusy = true;
    const finished = await playMany(this.data, this.table.seat, this.table.best, count, () =>
      this.showScores(),
    );
    this.isBusy = false;
    if (finished < count) this.say(`These games are so long that only ${decimal(finished)} were played.`);
    this.showScores();
  }

  say(text, isMistake = false) {
    this.verdict.textContent = text;
    this.verdict.classList.toggle("mistake", isMistake);
  }

  show(text, isMistake) {
    this.say(text, isMistake);
    this.showSituation();
    this.showMoves();
    this.showRecord();
    this.showScores();
  }

  showSituation() {
    const { game, seat } = this.table;
    const isSecret = this.data.hidden && !game.isOver;
    const words = game.decision?.seen ?? (isSecret ? "" : game.words);
    const soFar =
      game.totals[seat.player] && !isSecret ? `Your total so far: ${decimal(game.totals[seat.player])}.` : "";
    const parts = game.isOver ? [ending(game), words] : [words, soFar];
    this.situation.replaceChildren(node("span", "state", parts[0]), " ", node("span", "total", parts[1]));
  }

  offered() {
    const { game, seat, isRevealed } = this.table;
    const { decision } = game;
    const go = (text, choice, most = MOST_MOVES_AT_ONCE) => button(text, () => this.advance(choice, most));
    const reveal = () => {
      this.table.isRevealed = true;
      this.showMoves();
      this.showRecord();
    };
    if (game.isOver) {
      const asking =
        this.data.hidden && !isRevealed ? [button("Show what was hidden", reveal, "aside reveal")] : [];
      return [button("New game", () => this.newGame(), "new"), ...asking];
    }
    if (decision) {
      const asking = button("Hint", () => this.say(hint(decision)), "aside hint");
      return [...decision.choices.map((name, choice) => go(name, choice)), asking];
    }
    if (this.hasChoices) return [go(game.isOwnTurn || game.isRollBeforeChoice ? game.menu.first : "Start")];
    const next = go(game.menu.choosers.length ? "Go on" : game.menu.first, undefined, 0);
    return seat.value ? [next, go("Play to the end")] : [next];
  }

  /** The keyboard's focus stays on the button in the same place. */
  showMoves() {
    const focused = [...this.moves.children].indexOf(document.activeElement);
    const buttons = this.offered();
    const last = buttons.findLastIndex((made) => !made.classList.contains("aside"));
    this.moves.replaceChildren(...buttons);
    buttons[Math.min(focused, last)]?.focus({ preventScroll: true });
  }

  /** With secrets, the others' moves are told when the game is over, and what they saw only on request. */
  showRecord() {
    const { game, seat, events, isRevealed } = this.table;
    const ownPart = (event) => {
      const at = event.menu.choosers.findIndex(({ player }) => player === seat.player);
      return at < 0
        ? []
        : { ...event, menu: { choosers: [event.menu.choosers[at]] }, sights: [event.sights[at]] };
    };
    const known = this.data.hidden && !game.isOver ? events.flatMap(ownPart) : events;
    const lines = known.slice(-MOST_LINES).map((event) => told(event, game, isRevealed));
    this.record.replaceChildren(...lines.filter(Boolean).map((line) => node("li", "", line)));
    this.record.scrollTop = this.record.scrollHeight;
  }

  showScores() {
    const { seat, own, best } = this.table;
    if (!seat.value) return;
    this.scores.replaceChildren(
      scoreRow("You", score(own, seat.wins !== null)),
      scoreRow(this.hasChoices ? "Best play" : "The computer", score(best, seat.wins !== null)),
      scoreRow(seat.value.label, seat.value.text),
    );
  }
}
