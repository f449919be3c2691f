// The sentences of the game in the page.

export function decimal(number, digits = 6) {
  const size = Math.abs(number);
  const notation = size >= 1e15 || (size > 0 && size < 1e-6) ? "scientific" : "standard";
  const whole = notation === "standard" ? Math.ceil(Math.log10(size + 1)) : 0;
  const options = { maximumSignificantDigits: Math.max(digits, whole), notation };
  return (number + 0).toLocaleString("en", options).replace(/^-/, "−");
}

function counted(count, noun) {
  return `${decimal(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function listed(items) {
  return new Intl.ListFormat("en-GB").format(items);
}

export function score({ games, mean, standardError: error }, countsWins) {
  if (!games) return "no games yet";
  const played = counted(games, "game");
  if (countsWins)
    return `${counted(Math.round(mean * games), "win")} in ${played}, ${decimal(100 * mean, 3)}%`;
  if (error < 1e-6 || error >= 1e6) return `average ${decimal(mean)} over ${played}`;
  // Both end at the second digit of the error.
  const places = Math.max(0, 1 - Math.floor(Math.log10(error)));
  const options = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay: "negative" };
  const both = [mean, error].map((number) => number.toLocaleString("en", options).replace("-", "−"));
  return `average ${both.join(" ± ")} over ${played}`;
}

/** How a finished game came out. */
export function ending({ data, seat, totals, result }) {
  const others = data.players.filter((_, player) => player !== seat.player);
  if (seat.wins !== null) return result ? "You win." : "You lose.";
  if (!others.length) return `Your total: ${decimal(result)}.`;
  if (!data.stakes) {
    const gets = (name, player) =>
      `${player === seat.player ? "You get" : `${name} gets`} ${decimal(totals[player])}.`;
    return data.players.map(gets).join(" ");
  }
  if (Math.abs(result) < 1e-9) return "You break even.";
  return `You ${result > 0 ? "win" : "lose"} ${decimal(Math.abs(result))}.`;
}

export function hint({ choices, best, losses }) {
  const quoted = (index) => `“${choices[index]}”`;
  const shares = best.map(([index, chance]) => `${quoted(index)} with chance ${chance}`);
  if (best.length > 1) return `Best play mixes ${listed(shares)}.`;
  const free = choices.flatMap((_, index) => (losses[index] ? [] : quoted(index)));
  return free.length > 1 ? `${listed(free)} are as good.` : `The best move is ${quoted(best[0][0])}.`;
}

/** How the reader's choice compares with best play. */
export function verdict(decision, choice) {
  const { choices, best, losses, bounded } = decision;
  const own = `“${choices[choice]}”`;
  const advice = hint(decision).replace("The best move is", "The best move was");
  if (losses[choice]) return `${advice} Your ${own} costs ${losses[choice]} on average.`;
  const isPlayed = best.some(([index]) => index === choice);
  if (best.length > 1) return isPlayed ? `Right. ${advice}` : `${own} costs nothing here. ${advice}`;
  const free = losses.filter((loss) => !loss).length;
  if (free === 1) return "Right.";
  if (bounded) return "Right, as far as the proved digits can tell.";
  return choices.length === 2 ? "Right. Both are as good." : `Right. ${advice}`;
}

/** One line of a game's record, from what `Game.step` returns. Without `all`, it keeps the game's secrets. */
export function told({ menu, sights, move, outcome, reward, after, isLast }, { data, seat }, all) {
  const name = (player) => (player === seat.player ? "You" : data.players[player]);
  const chosen = menu.choosers.map(({ player, choices, picks }, at) => {
    const seen = sights?.[at] && (all || player === seat.player) ? ` (${sights[at].replace(/\.$/, "")})` : "";
    return `${name(player)}${seen}: ${choices[picks[move]]}`;
  });
  const isOpen = all || !data.hidden;
  const action =
    chosen.join("; ") || (menu.mover === null ? menu.first : `${name(menu.mover)}: ${menu.first}`);
  const result = (isOpen || isLast) && (outcome ?? (isLast || sights ? "" : after));
  const whose = data.players.length > 1 ? " for you" : "";
  const gain = isOpen && reward && !isLast ? ` (${reward > 0 ? "+" : ""}${decimal(reward)}${whose})` : "";
  return chosen.length || isOpen || result ? `${action}${result ? ` → ${result}` : ""}${gain}` : "";
}
