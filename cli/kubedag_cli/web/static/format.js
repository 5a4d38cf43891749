// Times, durations and states in words.

export const FINISHED = new Set(["success", "failed", "skipped", "upstream_failed"]);

export const stateName = (state) => (state === "none" ? "waiting" : state.replaceAll("_", " "));

export const isMoment = (text) => /^\d{4}-/.test(text ?? "");

/** In UTC, like logical dates and logs. */
export const moment = (text) => (text ? new Date(text).toISOString().slice(0, 19).replace("T", " ") : "");

export const secondsBetween = (start, end) =>
  Math.max(((end ? new Date(end) : Date.now()) - new Date(start)) / 1000, 0);

export function duration(seconds) {
  if (seconds < 59.95) return `${+seconds.toFixed(seconds < 1 ? 2 : 1)}s`;
  const whole = Math.round(seconds);
  const [size, unit, part, partUnit] =
    whole < 3600 ? [60, "m", 1, "s"] : whole < 86400 ? [3600, "h", 60, "m"] : [86400, "d", 3600, "h"];
  const rest = Math.floor((whole % size) / part);
  return `${Math.floor(whole / size)}${unit}${rest ? ` ${rest}${partUnit}` : ""}`;
}

export function relative(text) {
  const seconds = (new Date(text) - Date.now()) / 1000;
  const units = [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (!unit) return seconds > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / size), unit);
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const runSeconds = (run) => (run.started ? secondsBetween(run.started, run.ended) : 0);

export const runTitle = (run) => `${moment(run.logicalDate) || run.name}: ${run.state}`;

/** Round values for an axis of seconds, from 0 to at least `longest`. */
export function ticks(longest) {
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
  const step = steps.find((each) => longest / each <= 6) ?? 86400 * Math.ceil(longest / 86400 / 6);
  return Array.from({ length: Math.max(Math.ceil(longest / step), 1) + 1 }, (_, n) => n * step);
}
