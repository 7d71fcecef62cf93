// Steps through a saved game, with one seat's beliefs beside the exact posterior and the truth.
import { byId, capitalised, fill, make, vector, when } from "./dom.js";
import { drawLog, drawTable, narrow, useIcons } from "./table.js";

const MILLISECONDS_A_MOVE = 700;
const data = JSON.parse(byId("data").textContent);
const { frames, pool } = data;
const last = frames.length - 1;
const [time, believer, trait] = ["time", "believer", "trait"].map(byId);
let running = null;

/** For each frame, three [seat][trait] tables. An own belief stands until the next is reported. */
function beliefsOf(seat) {
  let own;
  return frames.map((frame) => {
    own = pool[frame.own[seat]] ?? own;
    return { own, exact: pool[frame.exact[seat]], truth: pool[frame.truth] };
  });
}

function drawNow({ own, exact, truth }) {
  const cell = (seat, column) =>
    make(
      `td${when(truth[seat][column], "truth")}`,
      {},
      own && make("b.own", {}, own[seat][column]),
      make("span.exact", {}, exact[seat][column]),
    );
  const row = (name, seat) =>
    make("tr", {}, make("th", {}, name), data.belief_labels.map((_, column) => cell(seat, column)));
  const labels = data.belief_labels.map((label) => make("th", {}, label));
  fill(byId("now"), make("tr", {}, make("th"), labels), data.seats.map(row));
}

function chart(history, seat, now) {
  const steps = (kind, scale) =>
    history.flatMap((beliefs, move) => {
      const height = beliefs[kind] && 100 - scale * beliefs[kind][seat][trait.selectedIndex];
      return beliefs[kind] ? [`${move},${height}`, `${move + 1},${height}`] : [];
    });
  const picture = vector(
    "svg",
    { viewBox: `0 -4 ${frames.length} 108`, preserveAspectRatio: "none" },
    vector("polygon", { points: ["0,100", ...steps("truth", 100), `${frames.length},100`].join(" ") }),
    ["exact", "own"].map((kind) => vector("polyline", { class: kind, points: steps(kind, 1).join(" ") })),
    vector("line", { x1: now + 0.5, x2: now + 0.5, y1: -4, y2: 104 }),
  );
  picture.onclick = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    goTo(Math.floor(((clientX - left) / width) * frames.length));
  };
  return picture;
}

function onSeat({ seat }) {
  if (seat < data.players.length) believer.selectedIndex = seat;
  draw();
}

function draw() {
  const now = Number(time.value);
  const frame = frames[now];
  const scene = { ...pool[frame.scene], places: frame.places.map((place) => pool[place]) };
  const lines = frames.slice(0, now + 1).flatMap((each) => each.lines);
  const history = beliefsOf(believer.selectedIndex);
  const [seat, action] = data.moves[now - 1] ?? [];
  drawTable(byId("table"), scene, { news: frame.lines, onSeat, hands: true });
  drawLog(byId("log"), lines, lines.length - frame.lines.length);
  drawNow(history[now]);
  fill(byId("charts"), data.seats.map((name, each) => [make("span", {}, name), chart(history, each, now)]));
  byId("move").textContent = now ? `${now} of ${last}: player ${seat}, ${action}` : "The start";
}

function goTo(move) {
  time.value = move;
  draw();
}

function toggle() {
  clearInterval(running);
  const step = () => (Number(time.value) < last ? goTo(Number(time.value) + 1) : toggle());
  running = running ? null : setInterval(step, MILLISECONDS_A_MOVE);
  byId("run").textContent = running ? "Pause" : "Play";
}

useIcons(data.icons);
byId("name").textContent = capitalised(data.game);
time.max = last;
fill(believer, data.players.map((name, seat) => make("option", {}, data.seats[seat], name && ` (${name})`)));
fill(trait, data.belief_labels.map((label) => make("option", {}, label)));
believer.selectedIndex = Number(frames.flatMap((frame) => Object.keys(frame.own))[0] ?? 0);
time.oninput = believer.onchange = trait.onchange = narrow.onchange = draw;
byId("back").onclick = () => goTo(Number(time.value) - 1);
byId("forward").onclick = () => goTo(Number(time.value) + 1);
byId("run").onclick = toggle;
addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && !target.matches("input, select")) goTo(Number(time.value) + step);
});
draw();
