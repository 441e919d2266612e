"use strict";
// The recording's data, unpacked, and the questions that the page asks of it.

const data = JSON.parse(document.getElementById("data").textContent);

function decodeBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

// The first index, of `length`, at which `reached` holds.
function bisect(length, reached) {
  let low = 0, high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(middle)) high = middle; else low = middle + 1;
  }
  return low;
}

// Packed values between two quantiles, ignoring 0, which means unknown.
function usualRange(values, low, high) {
  const counts = new Array(256).fill(0);
  for (const value of values) counts[value]++;
  const known = values.length - counts[0];
  const quantile = (share) => {
    let seen = 0, value = 0;
    while (value < 255 && seen <= share * known) seen += counts[++value];
    return value;
  };
  return known ? [quantile(low), quantile(high)] : [50, 100];
}

const sentences = data.sentences.map(([start, end, channel, first, stop, cut, speaker]) => (
  {start, end, channel: data.channels[channel], first, stop, cut, speaker}
));
const duration = sentences.reduce((latest, sentence) => Math.max(latest, sentence.end), 0.1);
const topics = data.topics.map(([first, title]) => ({first, title, start: sentences[first].start}));

for (const channel of data.channels) {
  channel.missed = new Set(channel.missed);
  channel.sentenceEnding = new Map();
  if (channel.contour) {
    const contour = channel.contour;
    contour.pitch = decodeBase64(contour.pitch);
    contour.level = decodeBase64(contour.level);
    const [low, high] = usualRange(contour.pitch, 0.01, 0.99);
    const loudest = usualRange(contour.level, 0, 0.999)[1];
    contour.ranges = {pitch: [low - 8, high + 8], level: [loudest - 50 * data.scales.level[1], loudest]};
  }
}
for (const sentence of sentences) {
  if (sentence.stop === sentence.first) continue;
  sentence.channel.sentenceEnding.set(sentence.stop - 1, sentence);
  const previous = sentence.channel.sentenceEnding.get(sentence.first - 1);
  if (previous) previous.endsTurn = previous.speaker !== sentence.speaker;
}

const hertz = (packed) => data.scales.pitch[0] * 2 ** (packed / data.scales.pitch[1]);
const decibels = (packed) => data.scales.level[0] + packed / data.scales.level[1];

function clock(seconds) {
  const whole = Math.floor(seconds), two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return (minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes % 60)}` : minutes) + ":" + two(whole % 60);
}

// The latest sentence that is being spoken at `time`, else the one that started last.
function sentenceAt(time) {
  const latest = Math.max(bisect(sentences.length, (i) => sentences[i].start > time) - 1, 0);
  for (let index = latest; index >= Math.max(latest - 20, 0); index--) {
    if (sentences[index].end >= time) return index;
  }
  return latest;
}

const topicOf = (index) => bisect(topics.length, (i) => topics[i].first > index) - 1;

function meanOver(contour, name, from, to) {
  const frame = (time) => Math.max(Math.round(time / contour.step), 0);
  const known = contour[name].subarray(frame(from), frame(to) + 1).filter(Boolean);
  return known.length ? known.reduce((sum, value) => sum + value, 0) / known.length : NaN;
}

// The verdict on the gap after a word, then the evidence there.
function describeGap(channel, word) {
  const {cut, endsTurn} = channel.sentenceEnding.get(word) ?? {}, probability = channel.probability[word];
  const verdicts = {end: "Sentence end", false: "False alarm", length: "Cut for length"};
  const verdict = channel.missed.has(word) ? "Missed end" : verdicts[cut] ?? "No end";
  const facts = [`${verdict} after “${channel.text[word]}”`];
  if (probability !== null) facts.push(`probability ${probability.toFixed(2)}`);
  if (endsTurn) facts.push("speaker change");
  if (!data.timed || word + 1 === channel.text.length) return facts;
  const end = channel.end[word], next = channel.start[word + 1], contour = channel.contour;
  facts.push(`pause ${Math.max(next - end, 0).toFixed(2)} s`);
  // Between two voices a reset measures only how they differ.
  if (contour && !endsTurn) {
    const window = 0.3;
    const reset = (name) => meanOver(contour, name, next, next + window) - meanOver(contour, name, end - window, end);
    const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(1);
    const semitones = 12 * reset("pitch") / data.scales.pitch[1], gain = reset("level") / data.scales.level[1];
    if (!Number.isNaN(semitones)) facts.push(`pitch reset ${signed(semitones)} semitones`);
    if (!Number.isNaN(gain)) facts.push(`energy reset ${signed(gain)} dB`);
  }
  return facts;
}
