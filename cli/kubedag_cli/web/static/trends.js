// How long runs, or one of their tasks, took.
import { html } from "./vendor/preact-htm.js";
import { useData } from "./api.js";
import { count, duration, moment, runSeconds, runTitle, ticks } from "./format.js";
import { Empty, Problem } from "./parts.js";
import { link, replace } from "./route.js";

/** A link to a run, as a bar that fills a share of its height. */
export function RunBar({ run, share, current, state = run.state, seconds = runSeconds(run) }) {
  const title = `${runTitle(run)}, ${duration(seconds)}`;
  return html`
    <a class="run-bar ${state}" href=${link({ run: run.name, attempt: null })}
      title=${title} aria-label=${title} aria-current=${current}>
      <i style=${{ height: `${100 * (share || 0)}%` }} />
    </a>`;
}

function Bars({ bars, current }) {
  const sorted = bars.map((bar) => bar.seconds).sort((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const marks = ticks(sorted.at(-1));
  const bottom = (seconds) => ({ bottom: `${(100 * seconds) / marks.at(-1)}%` });
  return html`
    <p class="legend">
      <span>${count(bars.length, "run")}</span>
      ${[
        ["Fastest", sorted[0]],
        ["Median", median],
        ["Slowest", sorted.at(-1)],
      ].map(([name, value]) => html`<span>${name} <b>${duration(value)}</b></span>`)}
    </p>
    <div class="chart">
      ${marks.map((mark) => html`<small class="rule" style=${bottom(mark)}>${duration(mark)}</small>`)}
      <small class="rule median" style=${bottom(median)} />
      ${bars.map(
        (bar, n) => html`
        <div key=${bar.run.name}>
          <${RunBar} ...${bar} share=${bar.seconds / marks.at(-1)} current=${bar.run === current} />
          ${n % Math.ceil(bars.length / 8) === 0 && html`<small>${moment(bar.run.logicalDate).slice(5, 16)}</small>`}
        </div>`,
      )}
    </div>`;
}

export function Trends({ route, dag, run, runs, tasks }) {
  const ended = dag.runs.filter((each) => each.started && each.ended);
  const version = ended.map((each) => each.ended).join();
  const { data, error } = useData("durations", route.of ? { dag: dag.name, task: route.of } : null, {
    seconds: 0,
    version,
  });
  const bars = route.of
    ? dag.runs
        .filter((each) => data && Object.hasOwn(data, each.name))
        .map((each) => ({ run: each, seconds: data[each.name], state: runs.get(each).get(route.of)?.state }))
    : ended.map((each) => ({ run: each, seconds: runSeconds(each) }));
  return html`
    <div class="trends">
      <label>Duration of ${" "}
        <select value=${route.of ?? ""} onChange=${(event) => replace({ of: event.target.value })}>
          <option value="">the whole run</option>
          ${tasks.map((task) => html`<option value=${task.id}>${task.id}</option>`)}
        </select>
      </label>
      <${Problem} text=${error} />
      ${
        bars.length
          ? html`<${Bars} bars=${bars} current=${run} />`
          : html`<${Empty}>Nothing has ended yet that took any time.<//>`
      }
    </div>`;
}
