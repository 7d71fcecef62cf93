// Steps through a saved game, with one seat's beliefs beside the exact posterior and the truth.
import { byId, capitalised, fill, make, vector, when } from "./dom.js";
import { drawLog, drawTable, narrow, useIcons } from "./table.js";

const MILLISECONDS_A_MOVE = 700;
const data = JSON.parse(byId("data").textContent);
const { frames, pool } = data;
const last = frames.length - 1;
const [time, believer, trait] = ["time", "believer", "trait"].map(byId);
let running = null;

/** For each frame, three [seat][trait] tables. `own` is missing where the seat has no such belief. */
function beliefsOf(seat) {
  return frames.map(({ own, exact, truth }) => ({ own: pool[own[seat]], exact: pool[exact[seat]], truth: pool[truth] }));
}

function playerName(seat) {
  const name = data.names[seat] || data.players[seat];
  return data.seats[seat] + (name && ` (${name})`);
}

/** What the player of a move did, what they said with it, and its notes, such as their reasoning. */
function drawDeed(now) {
  if (!now) return fill(byId("deed"));
  const [seat, , label, notes] = data.moves[now - 1];
  const said = frames[now].talk.filter(({ speaker }) => speaker === seat).map(({ text }) => ["Said", text]);
  const row = ([heading, text]) => [make("dt", {}, capitalised(heading)), make("dd", { tabIndex: 0 }, text)];
  const rows = [["Did", label], ...said, ...notes].map(row);
  fill(byId("deed"), make("h2", {}, playerName(seat)), make("dl", {}, rows));
}

function drawStory(now) {
  const told = frames.slice(0, now + 1);
  const lines = told.flatMap((frame) => frame.lines);
  drawLog(byId("log"), lines, lines.length - frames[now].lines.length);
  let first = 0;
  for (const frame of told) {
    for (const { line } of frame.talk) byId("log").children[first + line].classList.add("talk");
    first += frame.lines.length;
  }
}

const nextNote = (now) => data.moves.findIndex(([, , , notes], move) => move >= now && notes.length) + 1;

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
  // A line breaks where its belief is missing.
  const steps = (kind, scale) =>
    history.map((beliefs, move) => {
      if (!beliefs[kind]) return "";
      const height = 100 - scale * beliefs[kind][seat][trait.selectedIndex];
      return `${history[move - 1]?.[kind] ? "L" : "M"}${move},${height}h1`;
    });
  const picture = vector(
    "svg",
    { viewBox: `0 -4 ${frames.length} 108`, preserveAspectRatio: "none" },
    vector("path", { class: "fact", d: `${steps("truth", 100).join("")}V100H0Z` }),
    ["exact", "own"].map((kind) => vector("path", { class: kind, d: steps(kind, 1).join("") })),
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
  const history = beliefsOf(believer.selectedIndex);
  const [seat, , label] = data.moves[now - 1] ?? [];
  const since = frame.since[believer.selectedIndex];
  drawTable(byId("table"), scene, { news: frame.news.length ? frame.news : frame.lines, onSeat, hands: true });
  drawStory(now);
  drawDeed(now);
  drawNow(history[now]);
  byId("since").textContent = since === undefined ? "" : `Its own belief dates from move ${since}.`;
  byId("next-note").disabled = !nextNote(now);
  fill(byId("charts"), data.seats.map((name, each) => [make("span", {}, name), chart(history, each, now)]));
  byId("move").textContent = now ? `${now} of ${last}: player ${seat}, ${label}` : "The start";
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
fill(believer, data.players.map((_, seat) => make("option", {}, playerName(seat))));
fill(trait, data.belief_labels.map((label) => make("option", {}, label)));
believer.selectedIndex = Number(frames.flatMap((frame) => Object.keys(frame.own))[0] ?? 0);
time.oninput = believer.onchange = trait.onchange = narrow.onchange = draw;
byId("back").onclick = () => goTo(Number(time.value) - 1);
byId("forward").onclick = () => goTo(Number(time.value) + 1);
byId("run").onclick = toggle;
byId("next-note").hidden = !nextNote(0);
byId("next-note").onclick = () => goTo(nextNote(Number(time.value)));
addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && !target.matches("input, select")) goTo(Number(time.value) + step);
});
draw();
