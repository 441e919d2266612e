// Two canvases: the whole recording, and a window of one channel. Both draw only what is in sight.

const GUTTER = 84;
const FONT = "11.5px system-ui, sans-serif";

class Plot {
  constructor(id) {
    this.canvas = document.getElementById(id);
    this.pen = this.canvas.getContext("2d");
  }

  begin(height, from, to) {
    const scale = devicePixelRatio;
    this.canvas.style.height = `${height}px`;
    Object.assign(this, {from, to, width: this.canvas.clientWidth, styles: getComputedStyle(document.body)});
    this.canvas.width = Math.round(this.width * scale);
    this.canvas.height = Math.round(height * scale);
    this.pen.scale(scale, scale);
    Object.assign(this.pen, {font: FONT, textBaseline: "middle", lineJoin: "round"});
  }

  x(time) { return GUTTER + (time - this.from) / (this.to - this.from) * (this.width - GUTTER); }

  timeAt(event) {
    const share = (event.clientX - this.canvas.getBoundingClientRect().left - GUTTER) / (this.width - GUTTER);
    return this.from + Math.min(Math.max(share, 0), 1) * (this.to - this.from);
  }

  use(colour, opacity = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = this.styles.getPropertyValue(`--${colour}`);
    this.pen.globalAlpha = opacity;
  }

  box(colour, left, top, width, height, opacity = 1) {
    this.use(colour, opacity);
    this.pen.fillRect(left, top, width, height);
  }

  text(colour, text, left, middle, align = "left", room = undefined) {
    this.use(colour);
    this.pen.textAlign = align;
    this.pen.fillText(text, left, middle, room);
  }

  // A named strip, with the values at its top and bottom edges.
  lane(name, top, height, highest = "", lowest = "") {
    this.box("page", GUTTER, top, this.width - GUTTER, height);
    this.text("ink", name, 0, top + height / 2);
    this.pen.font = "10px system-ui, sans-serif";
    this.text("faint", highest, GUTTER - 5, top + 5, "right");
    this.text("faint", lowest, GUTTER - 5, top + height - 4, "right");
    this.pen.font = FONT;
  }

  clipped(left, top, width, height, draw) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, top, width, height);
    this.pen.clip();
    draw();
    this.pen.restore();
  }

  // Points are [x, y]; null lifts the pen. With a `floor`, the area down to it is filled.
  curve(colour, points, floor = null, thickness = 1.2) {
    if (!points.length) return;
    const pen = this.pen;
    pen.beginPath();
    points.forEach((point, i) => point && (points[i - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
    this.use(colour);
    pen.lineWidth = thickness;
    pen.stroke();
    if (floor === null) return;
    pen.lineTo(points.at(-1)[0], floor);
    pen.lineTo(points[0][0], floor);
    this.use(colour, 0.16);
    pen.fill();
  }

  axis(middle) {
    if (!data.timed) return;
    const least = 70 * (this.to - this.from) / (this.width - GUTTER);
    const step = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].find((s) => s >= least) ?? 3600 * Math.ceil(least / 3600);
    for (let time = Math.ceil(Math.max(this.from, 0) / step) * step; this.x(time) < this.width - 24; time += step) {
      this.text("faint", clock(time), this.x(time), middle, "center");
    }
  }
}

function drawOverview(plot, view) {
  const bands = topics.length ? 20 : 0, height = data.cohesion.length ? 40 : 12, bottom = bands + height;
  plot.begin(bottom + (data.timed ? 18 : 4), 0, duration);
  if (plot.width <= GUTTER) return;
  const highest = data.cohesion.reduce((most, value) => Math.max(most, value), 0.01);
  if (data.cohesion.length) plot.lane("Cohesion", bands, height, highest.toFixed(2), "0");
  else plot.lane("", bands, height);
  if (bands) plot.text("ink", "Topics", 0, 9);
  topics.forEach((topic, index) => {
    const left = plot.x(index ? topic.start : 0), width = plot.x(topics[index + 1]?.start ?? duration) - left;
    plot.box(`colour-${index % 6}`, left, 0, Math.max(width - 1, 0.5), bands - 2, 0.2);
    if (width > 36) plot.clipped(left, 0, width - 5, bands, () => plot.text("ink", topic.title, left + 6, 9.5));
    if (index && width > 3) plot.box("ink", left - 1, bands, 1, height, 0.5);
  });
  // Where gaps outnumber pixels, each pair of pixels shows their mean.
  const columns = new Map();
  data.cohesion.forEach((value, gap) => {
    if (value === null || !sentences[gap + 1]) return;
    const column = 2 * Math.round(plot.x(sentences[gap + 1].start) / 2), [sum, count] = columns.get(column) ?? [0, 0];
    columns.set(column, [sum + value, count + 1]);
  });
  plot.curve("accent", [...columns].map(([x, [sum, count]]) => [x, bottom - sum / count / highest * (height - 3)]), bottom);
  for (const [index, missed] of data.trueTopics) {
    plot.text(missed ? "miss" : "faint", missed ? "▲" : "△", plot.x(sentences[index].start), bottom - 5, "center");
  }
  for (const index of data.falseTopics) plot.text("false-alarm", "✕", plot.x(sentences[index].start), bands + 7, "center");
  plot.box("ink", plot.x(view.from), bands, Math.max(plot.x(view.from + view.span) - plot.x(view.from), 2), height, 0.13);
  plot.axis(bottom + 10);
}

function contourPoints(plot, contour, name, top, height) {
  const [low, high] = contour.ranges[name], values = contour[name], points = [];
  const stop = Math.min(Math.ceil(plot.to / contour.step) + 1, values.length);
  for (let frame = Math.max(Math.floor(plot.from / contour.step), 0); frame < stop; frame++) {
    const share = Math.min(Math.max((values[frame] - low) / (high - low), 0), 1);
    points.push(values[frame] || name === "level" ? [plot.x(frame * contour.step), top + height * (1 - share)] : null);
  }
  return points;
}

function drawDetail(plot, view) {
  const sentence = sentences[view.sentence], channel = sentence.channel, contour = channel.contour;
  const lane = 40, pitchLane = 60, levelTop = pitchLane + 4, oddsTop = contour ? levelTop + lane + 4 : 0;
  const wordsTop = oddsTop + lane + 3, bottom = wordsTop + 20;
  plot.begin(bottom + (data.timed ? 18 : 4), view.from, view.from + view.span);
  if (plot.width <= GUTTER) return;
  if (contour) {
    const edges = (name, convert, unit) => [1, 0].map((edge) => `${Math.round(convert(contour.ranges[name][edge]))} ${unit}`);
    plot.lane("Pitch", 0, pitchLane, ...edges("pitch", hertz, "Hz"));
    plot.lane("Energy", levelTop, lane, ...edges("level", decibels, "dB"));
  }
  plot.lane("P(boundary)", oddsTop, lane, "1", "0");
  plot.text("ink", data.channels.length > 1 ? `Channel ${channel.name}` : "Words", 0, wordsTop + 10, "left", GUTTER - 6);
  plot.clipped(GUTTER, 0, plot.width - GUTTER, bottom, () => {
    plot.box("chosen", plot.x(sentence.start), 0, plot.x(sentence.end) - plot.x(sentence.start), wordsTop - 3, 0.55);
    if (contour) {
      plot.curve("pitch", contourPoints(plot, contour, "pitch", 0, pitchLane), null, 1.8);
      plot.curve("energy", contourPoints(plot, contour, "level", levelTop, lane), levelTop + lane);
    }
    const count = channel.text.length;
    let word = Math.max(bisect(count, (i) => channel.start[i] >= plot.from) - 1, 0);
    for (; word < count && channel.start[word] <= plot.to; word++) {
      const left = plot.x(channel.start[word]), right = plot.x(channel.end[word]), room = right - left - 1;
      plot.box("line", left, wordsTop, Math.max(room, 1), 20, 0.7);
      // A word may be squeezed a little, but not beyond reading.
      if (plot.pen.measureText(channel.text[word]).width * 0.55 < room) {
        plot.text("ink", channel.text[word], left + room / 2, wordsTop + 10.5, "center", room - 1);
      }
      const cut = channel.sentenceEnding.get(word)?.cut, missed = channel.missed.has(word);
      const colour = missed ? "miss" : {end: "accent", false: "false-alarm", length: "ink"}[cut] ?? "faint";
      if (cut || missed) plot.box(colour, right - 0.5, 0, 1, wordsTop, 0.5);
      if (missed || cut === "false") plot.text(colour, missed ? "▲" : "✕", right + 10, oddsTop + 9, "center");
      if (channel.probability[word] !== null) {
        const height = Math.max(channel.probability[word] * lane, 1);
        plot.box(colour, right - 2.5, oddsTop + lane - height, 5, height);
      }
    }
    if (view.playhead !== null) plot.box("ink", plot.x(view.playhead) - 0.75, 0, 1.5, bottom);
  });
  plot.axis(bottom + 10);
}
