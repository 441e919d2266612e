// Ties the transcript, the chapters, the player and the plots to one chosen sentence.

const element = (id) => document.getElementById(id);
const player = element("player"), overview = new Plot("overview"), detail = new Plot("detail");
const chapterLinks = [...document.querySelectorAll("#chapters a")];
const view = {sentence: 0, from: 0, span: Math.min(Math.max(innerWidth / 130, 4), 16), playhead: null};
let readerScrolledAt = -Infinity;

function draw() {
  drawOverview(overview, view);
  drawDetail(detail, view);
}

function moveWindow(from) {
  view.from = Math.max(Math.min(from, duration + 0.5 - view.span), 0);
}

function explain(channel = sentences[view.sentence].channel, word = sentences[view.sentence].stop - 1) {
  const [verdict, ...facts] = word < 0 ? [""] : describeGap(channel, word);
  const bold = Object.assign(document.createElement("b"), {textContent: verdict});
  element("reason").replaceChildren(bold, facts.map((fact) => ` · ${fact}`).join(""));
}

function choose(index) {
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  view.sentence = index;
  element(`s${index}`).classList.add("chosen");
  chapterLinks[topicOf(index)]?.classList.add("chosen");
  explain();
}

// Choose a sentence and seek to `time`. The window shows its end, where the cut is, unless a time is given.
function go(index, {time = null, reveal = "nearest"} = {}) {
  index = Math.min(Math.max(index, 0), sentences.length - 1);
  const {start, end} = sentences[index];
  choose(index);
  moveWindow(time === null ? Math.max((start + end - view.span) / 2, end - 0.85 * view.span) : time - view.span / 2);
  if (!player.hidden) player.currentTime = view.playhead = time ?? start;
  if (reveal) element(`s${index}`).scrollIntoView({block: reveal});
  draw();
}

function followPlayer() {
  const time = view.playhead = player.currentTime, {start, end} = sentences[view.sentence];
  // The chosen sentence stays chosen while it lasts, whoever else speaks.
  if ((time < start - 0.02 || time > end) && sentenceAt(time) !== view.sentence) {
    choose(sentenceAt(time));
    if (performance.now() - readerScrolledAt > 4000) element(`s${view.sentence}`).scrollIntoView({block: "nearest"});
  }
  if (time < view.from || time > view.from + 0.95 * view.span) moveWindow(time - 0.1 * view.span);
  draw();
}

function setUpPlayer() {
  const play = (blob) => {
    player.src = URL.createObjectURL(blob);
    showPlayer(true);
  };
  const showPlayer = (shown) => {
    player.hidden = !shown;
    element("open-audio").hidden = shown;
  };
  const sources = [...player.querySelectorAll("source")];
  showPlayer(sources.length > 0 && player.networkState !== player.NETWORK_NO_SOURCE);
  player.addEventListener("loadedmetadata", () => showPlayer(true));
  for (const failing of [player, ...sources.slice(-1)]) failing.addEventListener("error", () => showPlayer(false));
  element("open-audio").addEventListener("change", (event) => play(event.target.files[0]));
  if (data.audioType) play(new Blob([decodeBase64(element("sound").textContent)], {type: data.audioType}));
  element("sound").remove();

  let frame = 0;
  const animate = () => {
    followPlayer();
    if (!player.paused) frame = requestAnimationFrame(animate);
  };
  player.addEventListener("play", () => { cancelAnimationFrame(frame); animate(); });
  player.addEventListener("seeking", () => Math.abs(player.currentTime - view.playhead) > 0.02 && followPlayer());
}

function setUpPlots() {
  overview.canvas.addEventListener("click", (event) => {
    const time = overview.timeAt(event);
    go(sentenceAt(time), {time, reveal: "center"});
  });
  const nearestWord = (event) => {
    const {end} = sentences[view.sentence].channel, time = detail.timeAt(event);
    const after = Math.min(bisect(end.length, (i) => end[i] >= time), end.length - 1);
    return after > 0 && time - end[after - 1] < end[after] - time ? after - 1 : after;
  };
  let grip = null;
  detail.canvas.addEventListener("pointerdown", (event) => { grip = {x: event.clientX, from: view.from, moved: false}; });
  detail.canvas.addEventListener("pointermove", (event) => {
    if (grip && event.buttons && (grip.moved ||= Math.abs(event.clientX - grip.x) > 4)) {
      moveWindow(grip.from - (event.clientX - grip.x) * view.span / (detail.width - GUTTER));
      draw();
    } else {
      explain(sentences[view.sentence].channel, nearestWord(event));
    }
  });
  detail.canvas.addEventListener("pointerleave", () => explain());
  detail.canvas.addEventListener("click", (event) => {
    if (grip?.moved) return;
    const time = detail.timeAt(event), from = view.from;
    go(sentenceAt(time), {time});
    moveWindow(from);
    draw();
  });
  for (const [id, factor] of [["zoom-in", 1 / 1.6], ["zoom-out", 1.6]]) {
    element(id).addEventListener("click", () => {
      const middle = view.from + view.span / 2;
      view.span = Math.min(Math.max(view.span * factor, 2), 240);
      moveWindow(middle - view.span / 2);
      draw();
    });
  }
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

function goToNextError() {
  const missedTopics = data.trueTopics.filter(([, missed]) => missed).map(([index]) => index);
  const topicErrors = new Set([...missedTopics, ...data.falseTopics]);
  for (let step = 1; step <= sentences.length; step++) {
    const index = (view.sentence + step) % sentences.length, {channel, first, stop, cut} = sentences[index];
    let word = first;
    while (word < stop && !channel.missed.has(word)) word++;
    if (word === stop && cut !== "false" && !topicErrors.has(index)) continue;
    go(index, {reveal: "center"});
    if (word < stop) {
      moveWindow(channel.end[word] - view.span / 2);
      explain(channel, word);
      draw();
    }
    return;
  }
}

function setUpText() {
  document.querySelector("main").addEventListener("click", (event) => {
    const sentence = event.target.closest(".sentence");
    // Dragging across text selects it, and should not seek.
    if (sentence && getSelection().isCollapsed) go(Number(sentence.id.slice(1)), {reveal: null});
  });
  chapterLinks.forEach((link, index) => link.addEventListener("click", () => go(topics[index].first, {reveal: null})));
  element("previous").addEventListener("click", () => go(view.sentence - 1));
  element("next").addEventListener("click", () => go(view.sentence + 1));
  element("next-error")?.addEventListener("click", goToNextError);
  for (const kind of ["wheel", "touchmove"]) addEventListener(kind, () => { readerScrolledAt = performance.now(); });
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target === player) return;
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (step) go(view.sentence + step);
    else if (event.key !== " " || player.hidden || event.target.closest("button, input")) return;
    else if (player.paused) player.play();
    else player.pause();
    event.preventDefault();
  });
}

if (sentences.length) {
  element("plots").hidden = false;
  if (data.timed) setUpPlayer();
  setUpPlots();
  setUpText();
  // A link that ends in #s12 opens the page at that sentence.
  const linked = /^#s(\d+)$/.exec(location.hash);
  go(linked ? Number(linked[1]) : 0, {reveal: linked && "center"});
}
